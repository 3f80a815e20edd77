// AArch64 at EL1.
//
// With the MMU off all memory counts as a device's, where an unaligned access faults. So it is
// turned on, with every address standing for itself.

#include "board.h"

#include <signal.h>

#define READ_REGISTER(name, into) __asm__ volatile("mrs %0, " #name : "=r"(into))
#define WRITE_REGISTER(name, value)                                                                \
    __asm__ volatile("msr " #name ", %0\n isb" : : "r"((uint64_t)(value)) : "memory")

// All cores but the first wait for ever. One that starts at EL3 or EL2 steps down, with interrupts
// masked and nothing trapped. The bits of cpacr_el1 turn on floats and vectors.
__asm__(".section .text.init.enter, \"ax\"\n"
        ".globl _start\n"
        "_start:\n"
        "    mrs x0, mpidr_el1\n"
        "    tst x0, 0xffffff\n"
        "    b.ne 3f\n"
        "    adr x1, 2f\n"
        "    mov x2, 0x3c5\n"
        "    mrs x0, CurrentEL\n"
        "    cmp x0, 2 << 2\n"
        "    b.lo 2f\n"
        "    b.eq 1f\n"
        "    mov x0, 1 << 10\n"
        "    msr scr_el3, x0\n"
        "    msr elr_el3, x1\n"
        "    msr spsr_el3, x2\n"
        "    eret\n"
        "1:  mov x0, 1 << 31\n"
        "    msr hcr_el2, x0\n"
        "    msr elr_el2, x1\n"
        "    msr spsr_el2, x2\n"
        "    eret\n"
        "2:  mov x0, 3 << 20 | 3 << 16\n"
        "    msr cpacr_el1, x0\n"
        "    ldr x0, =trimaran_vectors\n"
        "    msr vbar_el1, x0\n"
        "    isb\n"
        "    ldr x0, =__stack\n"
        "    mov sp, x0\n"
        "    mov x30, 0\n"
        "    b trimaran_start\n"
        "3:  wfe\n"
        "    b 3b\n"
        ".section .text.vectors, \"ax\"\n"
        ".balign 2048\n"
        "trimaran_vectors:\n"
        ".rept 16\n"
        ".balign 128\n"
        "    ldr x0, =__stack\n"
        "    mov sp, x0\n"
        "    b trimaran_fault\n"
        ".endr\n"
        ".text\n");

static _Noreturn void on_fault(void) __asm__("trimaran_fault") USED;

static void on_fault(void) {
    enum { STATUS = 0x3f, MISALIGNED = 0x21 };
    uintptr_t syndrome, pc, address;
    READ_REGISTER(esr_el1, syndrome);
    READ_REGISTER(elr_el1, pc);
    READ_REGISTER(far_el1, address);
    switch (syndrome >> 26 & 0x3f) {
    case 0x15: // svc
        end_by_fault(SIGSYS, pc, pc);
    case 0x21: // A forbidden fetch,
    case 0x25: // or load or store.
        end_by_fault((syndrome & STATUS) == MISALIGNED ? SIGBUS : SIGSEGV, pc, address);
    case 0x22: // A misaligned pc,
    case 0x26: // or stack pointer.
        end_by_fault(SIGBUS, pc, pc);
    case 0x2c:
        end_by_fault(SIGFPE, pc, pc);
    case 0x3c: // brk
        end_by_fault(SIGTRAP, pc, pc);
    default:
        end_by_fault(SIGILL, pc, pc);
    }
}

// Three levels of tables with 512 entries, each entry for 1 GiB, 2 MiB or one page.
enum { PAGE = 4096, ENTRIES = 512, TOP_SPAN = 1 << 30 };

// The bits of an entry. The kinds of memory are positions in mair_el1.
enum { VALID = 1, TABLE_OR_PAGE = 2, NORMAL = 1 << 2, NO_WRITE = 1 << 7, ACCESSED = 1 << 10 };
enum { DEVICE_MEMORY = VALID | ACCESSED, PLAIN_MEMORY = VALID | ACCESSED | NORMAL };

typedef volatile uint64_t Entry;

static Entry *top_table;

static uint64_t leaf(uintptr_t address, size_t span, uint64_t bits) {
    return address | bits | (span == PAGE ? TABLE_OR_PAGE : 0);
}

static Entry *new_table(uintptr_t base, size_t span, uint64_t bits) {
    Entry *table = take(PAGE, PAGE);
    for (size_t index = 0; index < ENTRIES; index++) {
        table[index] = leaf(base + index * span, span, bits);
    }
    return table;
}

// Gives these bits to the whole pages in a range, and divides larger entries where it has to.
static void map(Entry *table, size_t span, uintptr_t from, uintptr_t to, uint64_t bits) {
    for (uintptr_t base = from & -span; base < to; base += span) {
        Entry *entry = &table[base / span % ENTRIES];
        if (base >= from && base + span <= to) {
            *entry = leaf(base, span, bits);
        } else if (span > PAGE) {
            if (!(*entry & TABLE_OR_PAGE)) {
                Entry *parts = new_table(base, span / ENTRIES, *entry % PAGE);
                *entry = (uintptr_t)parts | VALID | TABLE_OR_PAGE;
            }
            map((Entry *)(*entry & -(uint64_t)PAGE), span / ENTRIES, from > base ? from : base,
                to < base + span ? to : base + span, bits);
        }
    }
}

static void enable_memory(uintptr_t from, uintptr_t to) {
    const uintptr_t span = TOP_SPAN / ENTRIES;
    top_table = new_table(0, TOP_SPAN, DEVICE_MEMORY);
    map(top_table, TOP_SPAN, from & -span, (to + span - 1) & -span, PLAIN_MEMORY);

    const uint64_t bits_39 = 64 - 39, no_upper_half = 1 << 23, physical_bits_40 = 2ul << 32;
    const uint64_t mmu = 1, data_cache = 1 << 2, instruction_cache = 1 << 12;
    uint64_t control;
    READ_REGISTER(sctlr_el1, control);
    WRITE_REGISTER(mair_el1, 0xff00);
    WRITE_REGISTER(tcr_el1, bits_39 | no_upper_half | physical_bits_40);
    WRITE_REGISTER(ttbr0_el1, top_table);
    WRITE_REGISTER(sctlr_el1, control | mmu | data_cache | instruction_cache);
#ifdef __ARM_FEATURE_SVE
    // Vectors as long as the CPU has them.
    WRITE_REGISTER(zcr_el1, 15);
#endif
}

static void protect(uintptr_t base, size_t size, Access access) {
    map(top_table, TOP_SPAN, base, base + size, access == READ_ONLY ? PLAIN_MEMORY | NO_WRITE : 0);
    __asm__ volatile("dsb sy\n tlbi vmalle1\n dsb sy\n isb" : : : "memory");
}
