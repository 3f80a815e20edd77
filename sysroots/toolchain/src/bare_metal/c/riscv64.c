// RISC-V in machine mode.

#include "board.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_CSR(name, into) __asm__ volatile("csrr %0, " #name : "=r"(into))
#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value) : "memory")

// All harts but the first wait for ever. The bits of mstatus turn on floats and vectors.
__asm__(".section .text.init.enter, \"ax\"\n"
        ".globl _start\n"
        "_start:\n"
        "    csrr t0, mhartid\n"
        "    bnez t0, 2f\n"
        "    lla t0, 1f\n"
        "    csrw mtvec, t0\n"
        "    li t0, 1 << 13 | 1 << 9\n"
        "    csrs mstatus, t0\n"
        "    lla sp, __stack\n"
        "    li ra, 0\n"
        "    tail trimaran_start\n"
        ".balign 4\n"
        "1:  lla sp, __stack\n"
        "    tail trimaran_fault\n"
        "2:  wfi\n"
        "    j 2b\n"
        ".text\n");

// picolibc calls these only if they exist. One that does not has the address 0, which its code
// cannot reach from where this board's memory is. GNU ld rewrites such code, and lld refuses it.
REPLACEABLE void _init(void) {}
REPLACEABLE void _fini(void) {}
REPLACEABLE char *_user_strerror(int error, int is_internal, int *status) {
    (void)error, (void)is_internal, (void)status;
    return NULL;
}
USED static const void *const always_linked[] = {atexit, getentropy};

static _Noreturn void on_fault(void) __asm__("trimaran_fault") USED;

static void on_fault(void) {
    uintptr_t cause, pc, address;
    READ_CSR(mcause, cause);
    READ_CSR(mepc, pc);
    READ_CSR(mtval, address);
    switch (cause) {
    case 0: // A misaligned fetch,
    case 4: // load,
    case 6: // or store.
        end_by_fault(SIGBUS, pc, address);
    case 1: // A forbidden fetch,
    case 5: // load,
    case 7: // or store.
        end_by_fault(SIGSEGV, pc, address);
    case 3: // ebreak
        end_by_fault(SIGTRAP, pc, pc);
    case 11: // ecall
        end_by_fault(SIGSYS, pc, pc);
    default:
        end_by_fault(SIGILL, pc, pc);
    }
}

static void enable_memory(uintptr_t from, uintptr_t to) { (void)from, (void)to; }

// Physical memory protection binds machine mode only once an entry is locked. The entry with the
// lowest number wins, so they are used from 7 down, and those up to 4 stay free for the program.
static void protect(uintptr_t base, size_t size, Access access) {
    enum { READ = 1, EXECUTE = 4, POWER_OF_TWO = 3 << 3, LOCKED = 1 << 7 };
    static int entry = 8;
    if (size < 8) {
        return;
    }
    uintptr_t range = (base | (size / 2 - 1)) >> 2;
    entry--;
    if (entry == 7) {
        WRITE_CSR(pmpaddr7, range);
    } else if (entry == 6) {
        WRITE_CSR(pmpaddr6, range);
    } else {
        WRITE_CSR(pmpaddr5, range);
    }
    uintptr_t rule = LOCKED | POWER_OF_TWO | (access == READ_ONLY ? READ | EXECUTE : 0);
    __asm__ volatile("csrs pmpcfg0, %0" : : "r"(rule << 8 * entry) : "memory");
}
