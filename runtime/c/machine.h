// All that the runtime knows of each machine: what its system offers, its architecture's name, and
// how to call a function on another stack. A thread would need no assembly, but adds a third to a
// short run under QEMU.

#ifndef TRI_MACHINE_H
#define TRI_MACHINE_H

#if defined(__linux__) || defined(_WIN32) || defined(__APPLE__)
#define TRI_IS_BARE_METAL 0
#define TRI_IS_FULL_SYSTEM 1
#elif defined(__wasi__)
#define TRI_IS_BARE_METAL 0
#define TRI_IS_FULL_SYSTEM 0
#else
#define TRI_IS_BARE_METAL 1
#define TRI_IS_FULL_SYSTEM 0
#endif

// The runtime leaves out the tri_os_ functions of a facility that the system lacks. A program that
// reaches one is refused before it is linked, by the same facts in the table of targets.
#define TRI_HAS_FILES (!TRI_IS_BARE_METAL)
#define TRI_HAS_NETWORK TRI_IS_FULL_SYSTEM
#define TRI_HAS_PROCESSES TRI_IS_FULL_SYSTEM
#define TRI_HAS_THREADS TRI_IS_FULL_SYSTEM

// In TRI_SWITCH_STACK, %0 is the new stack pointer and %1 the function. The function gets a
// return address of zero, which is where a debugger ends its backtrace.
#if defined(__x86_64__)
#define TRI_ARCH "x86_64"
#define TRI_SWITCH_STACK "mov %0, %%rsp\n push $0\n jmp *%1"
#elif defined(__i386__)
#define TRI_ARCH "x86"
#define TRI_SWITCH_STACK "mov %0, %%esp\n push $0\n jmp *%1"
#elif defined(__aarch64__)
#define TRI_ARCH "aarch64"
#define TRI_SWITCH_STACK "mov sp, %0\n mov x16, %1\n mov x30, xzr\n br x16"
#elif defined(__arm__)
#define TRI_ARCH "arm"
#define TRI_SWITCH_STACK "mov sp, %0\n mov r12, %1\n mov lr, #0\n bx r12"
#elif defined(__riscv)
#if __riscv_xlen == 64
#define TRI_ARCH "riscv64"
#else
#define TRI_ARCH "riscv32"
#endif
#define TRI_SWITCH_STACK "mv sp, %0\n mv t1, %1\n li ra, 0\n jr t1"
#elif defined(__s390x__)
#define TRI_ARCH "s390x"
#define TRI_SWITCH_STACK "lgr %%r15, %0\n lgr %%r1, %1\n lghi %%r14, 0\n br %%r1"
#elif defined(__powerpc64__)
#define TRI_ARCH "powerpc64"
#define TRI_SWITCH_STACK "mr 1, %0\n mr 12, %1\n mtctr 12\n li 0, 0\n mtlr 0\n bctr"
#elif defined(__loongarch64)
#define TRI_ARCH "loongarch64"
#define TRI_SWITCH_STACK "move $sp, %0\n move $t0, %1\n move $ra, $zero\n jr $t0"
#elif defined(__mips64)
#define TRI_ARCH "mips64"
// A function finds its globals from its own address, which it expects in $25.
#define TRI_SWITCH_STACK "move $sp, %0\n move $25, %1\n move $31, $0\n jr $25\n nop"
#elif defined(__wasm32__)
#define TRI_ARCH "wasm32"
#define TRI_SWITCH_STACK                                                                           \
    ".globaltype __stack_pointer, i32\n local.get %0\n global.set __stack_pointer"
#else
#error "Tri's runtime does not know this architecture"
#endif

// `top` is the aligned end of the stack, and `run` never returns.
static inline void tri_switch_stack(char *top, void (*run)(void)) {
    // On s390x and PowerPC a function may write just above the stack pointer that it is given.
    const int room_for_callee = 256;
    __asm__ volatile(TRI_SWITCH_STACK : : "r"(top - room_for_callee), "r"(run) : "memory");
    // Only wasm gets here, whose stack pointer is a mere variable. Elsewhere the call tells the
    // compiler that `run` reads the runtime's statics; gcc does not take the assembly to say so.
    run();
}

#endif
