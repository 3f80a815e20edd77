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

int main(void) {
#ifdef __GLIBC__
    /* Only links if the library is the one that the headers belong to. */
    if (!gnu_get_libc_version())
        return 1;
#endif
    printf("probe %.2f %c\n", half * 3, headers[0]);
    return 0;
}
