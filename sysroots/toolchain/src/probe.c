/* Shows that a toolchain builds, and a runner runs, a program that uses the C library. */
#include <stdio.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#define HEADERS "trimaran: built with glibc's headers"
#else
#define HEADERS "trimaran: built with other headers"
#endif

static const char *volatile headers = HEADERS;
static volatile double half = 0.5;

/* A CPU that lacks a vector extension which the compiler may use fails here, and not in a case. */
static void use_extensions(void) {
#if defined(__ARM_FEATURE_SVE2)
    __asm__ volatile("sqabs z0.b, p0/m, z0.b" ::: "v0");
#elif defined(__ARM_FEATURE_SVE)
    __asm__ volatile("rdvl x0, #1" ::: "x0");
#elif defined(__riscv_vector)
    __asm__ volatile("vsetivli zero, 1, e8, m1, ta, ma");
#elif defined(__loongarch_asx)
    __asm__ volatile("xvxor.v $xr0, $xr0, $xr0" ::: "$f0");
#elif defined(__loongarch_sx)
    __asm__ volatile("vxor.v $vr0, $vr0, $vr0" ::: "$f0");
#elif defined(__AVX512F__)
    __asm__ volatile("vpxord %%zmm0, %%zmm0, %%zmm0" ::: "xmm0");
#elif defined(__AVX2__)
    __asm__ volatile("vpxor %%ymm0, %%ymm0, %%ymm0" ::: "xmm0");
#endif
}

int main(void) {
    use_extensions();
#ifdef __GLIBC__
    /* Only links if the library is the one that the headers belong to. */
    if (!gnu_get_libc_version())
        return 1;
#endif
    printf("probe %.2f %c\n", half * 3, headers[0]);
    return 0;
}
