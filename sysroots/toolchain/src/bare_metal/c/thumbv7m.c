// Cortex-M3 and its successors.

#include "board.h"

#include <signal.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define FAULT_STATUS REGISTER(0xe000ed28)
#define HARD_FAULT_STATUS REGISTER(0xe000ed2c)
#define MEMORY_FAULT_ADDRESS REGISTER(0xe000ed34)
#define BUS_FAULT_ADDRESS REGISTER(0xe000ed38)
#define MEMORY_FEATURES REGISTER(0xe000ed50)
#define MPU_TYPE REGISTER(0xe000ed90)
#define MPU_CONTROL REGISTER(0xe000ed94)
#define MPU_REGION_BASE REGISTER(0xe000ed9c)
#define MPU_REGION_RULE REGISTER(0xe000eda0)

// The CPU takes its stack and its first instruction from the table. A fault inside the handler
// would lock the CPU up, so the handler's first step is to leave a stack that may be broken.
__asm__(".section .data.init.enter, \"a\"\n"
        ".balign 128\n"
        "    .word __stack, _start\n"
        ".rept 14\n"
        "    .word trimaran_exception\n"
        ".endr\n"
        ".section .text.start, \"ax\"\n"
        ".globl _start\n"
        ".thumb_func\n"
        "_start:\n"
        "    ldr sp, =__stack\n"
#ifdef __ARM_FP
        "    ldr r0, =0xe000ed88\n"
        "    mov r1, 0xf << 20\n"
        "    str r1, [r0]\n"
        "    isb\n"
#endif
        "    b trimaran_start\n"
        ".thumb_func\n"
        "trimaran_exception:\n"
        "    mov r0, sp\n"
        "    mov r1, 0\n"
        "    ldr r2, =0xe000ed28\n"
        "    ldr r2, [r2]\n"
        // The pc is in the frame that the CPU pushed, unless the push itself faulted.
        "    tst r2, 0x10\n"
        "    bne 1f\n"
        "    tst r2, 0x1000\n"
        "    bne 1f\n"
        "    ldr r1, [r0, 24]\n"
        "1:  ldr sp, =__stack\n"
        "    b trimaran_fault\n"
        ".text\n");

static _Noreturn void on_fault(uintptr_t stack, uintptr_t pc) __asm__("trimaran_fault") USED;

static void on_fault(uintptr_t stack, uintptr_t pc) {
    enum { HAS_MEMORY_ADDRESS = 1 << 7, HAS_BUS_ADDRESS = 1 << 15, PUSH_FAULTED = 0x1010 };
    enum { ANY_ACCESS = 0xffff, LEFT_THUMB = 1 << 17, MISALIGNED = 1 << 24, DIVISION = 1 << 25 };
    enum { SUPERVISOR_CALL = 11 };
    uint32_t status = FAULT_STATUS, exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    if (status & HAS_MEMORY_ADDRESS) {
        end_by_fault(SIGSEGV, pc, MEMORY_FAULT_ADDRESS);
    } else if (status & HAS_BUS_ADDRESS) {
        end_by_fault(SIGSEGV, pc, BUS_FAULT_ADDRESS);
    } else if (status & (ANY_ACCESS | LEFT_THUMB)) {
        end_by_fault(SIGSEGV, pc, status & PUSH_FAULTED ? stack : pc);
    } else if (status & MISALIGNED) {
        end_by_fault(SIGBUS, pc, pc);
    } else if (status & DIVISION) {
        end_by_fault(SIGFPE, pc, pc);
    } else if (exception == SUPERVISOR_CALL) {
        end_by_fault(SIGSYS, pc, pc);
    }
    // With no debugger, a breakpoint is a hard fault that has no other cause.
    end_by_fault(status == 0 && HARD_FAULT_STATUS != 0 ? SIGTRAP : SIGILL, pc, pc);
}

static void enable_memory(uintptr_t from, uintptr_t to) { (void)from, (void)to; }

// The region with the highest number wins. The MPU is optional, and ARMv8-M has another.
static void protect(uintptr_t base, size_t size, Access access) {
    enum { ON = 1, DEFAULT_ELSEWHERE = 4, SELECT = 1 << 4, CACHED = 1 << 17, READ = 6 << 24 };
    static uint32_t region;
    bool has_mpu = (MEMORY_FEATURES >> 4 & 15) == 3 && (MPU_TYPE >> 8 & 255) >= 8;
    if (!has_mpu || size < 32) {
        return;
    }
    uint32_t size_field = (uint32_t)__builtin_ctz(size) - 1;
    MPU_REGION_BASE = base | SELECT | region++;
    MPU_REGION_RULE = (access == READ_ONLY ? READ : 0) | CACHED | size_field << 1 | ON;
    MPU_CONTROL = ON | DEFAULT_ELSEWHERE;
    __asm__ volatile("dsb\n isb" : : : "memory");
}
