// From reset to `main`: the variables, the heap, and a stack with a guard below it.

#include "board.h"

#include <errno.h>
#include <picotls.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_STACK = 8 << 20,
    NULL_GUARD = 64 << 10,
    // The stack may grow this far before it has its place.
    FIRST_STACK = 512,
};

extern char _start[], __stack[], __heap_start[], __heap_end[];
extern char __data_start[], __data_source[], __data_size[], __bss_start[], __bss_size[];
extern char __tdata_source[], __tdata_size[], __tls_size[], __tls_align[];
__attribute__((weak)) extern char __flash[], __flash_size[], __text_start[], __stack_size[];

// A language's runtime may define this, to get a stack of that size or as near to it as fits.
__attribute__((weak)) extern const size_t trimaran_wanted_stack;
// The lowest address that the stack may reach.
char *trimaran_stack_end;

void __libc_init_array(void);
int main(int argc, char **argv, char **variables);

// The linker script's values. They are read from a table because code far from address 0 cannot
// refer to a small number, and because the compiler takes no symbol's address to be 0.
static const volatile struct {
    char *entry, *stack, *heap_start, *heap_end, *stack_size;
    char *data_start, *data_source, *data_size, *bss_start, *bss_size;
    char *tdata_source, *tdata_size, *tls_size, *tls_align;
    char *flash, *flash_size, *text_start;
} script __attribute__((section(".rodata.script"))) = {
    _start,        __stack,     __heap_start, __heap_end,   __stack_size,   __data_start,
    __data_source, __data_size, __bss_start,  __bss_size,   __tdata_source, __tdata_size,
    __tls_size,    __tls_align, __flash,      __flash_size, __text_start,
};
#define SCRIPT(name) ((uintptr_t)script.name)

static uintptr_t heap_next, heap_end;
static uintptr_t guard_start, guard_size;

static uintptr_t least(uintptr_t a, uintptr_t b) { return a < b ? a : b; }

static uintptr_t most(uintptr_t a, uintptr_t b) { return a > b ? a : b; }

static uintptr_t align_up(uintptr_t address, size_t alignment) {
    return (address + alignment - 1) & -alignment;
}

static size_t power_of_two_within(size_t size) {
    return size == 0 ? 0 : (size_t)1 << (63 - __builtin_clzll(size));
}

static void *take(size_t size, size_t alignment) {
    uintptr_t block = align_up(heap_next, alignment);
    if (block > heap_end || size > heap_end - block) {
        cannot_start("the board has too little RAM");
    }
    heap_next = block + size;
    return (void *)block;
}

static size_t heap_left(void) { return heap_end - heap_next; }

REPLACEABLE void *sbrk(ptrdiff_t more) {
    if (more > 0 && (size_t)more > heap_left()) {
        errno = ENOMEM;
        return (void *)-1;
    }
    heap_next += (uintptr_t)more;
    return (void *)(heap_next - (uintptr_t)more);
}

static bool is_in_stack_guard(uintptr_t address) { return address - guard_start < guard_size; }

// Until `enable_memory` an unaligned access may fault, which rules out memcpy and memset.
static void initialise_variables(void) {
    volatile char *data = script.data_start;
    for (size_t at = 0, size = SCRIPT(data_size); at < size; at++) {
        data[at] = script.data_source[at];
    }
    uintptr_t at = SCRIPT(bss_start), end = at + SCRIPT(bss_size);
    while (at < end) {
        if (at % sizeof at == 0 && end - at >= sizeof at) {
            *(volatile uintptr_t *)at = 0;
            at += sizeof at;
        } else {
            *(volatile char *)at++ = 0;
        }
    }
}

static void initialise_thread_locals(void) {
    char *block = take(SCRIPT(tls_size), most(SCRIPT(tls_align), 16));
    memset(block, 0, SCRIPT(tls_size));
    memcpy(block, script.tdata_source, SCRIPT(tdata_size));
    _set_tls(block);
}

// Only Trimaran's own script says enough about the flash for this.
static void protect_flash_and_null(uintptr_t lowest_variable) {
    uintptr_t flash = SCRIPT(flash), size = SCRIPT(flash_size);
    if (SCRIPT(text_start) == 0) {
        return;
    }
    if (size == power_of_two_within(size) && flash % size == 0) {
        protect(flash, size, READ_ONLY);
    }
    uintptr_t unused = least(NULL_GUARD, least(SCRIPT(text_start), lowest_variable));
    protect(0, power_of_two_within(unused), NO_ACCESS);
}

// A guard is a share of the memory, as large as can be spared: one frame must not leap over it.
// Its alignment leaves the stack more than it should have, and the result says how much more.
static size_t place_stack(size_t asked) {
    uintptr_t top = SCRIPT(stack);
    size_t surplus = 0;
    if (SCRIPT(heap_end) == top) {
        size_t room = top - heap_next;
        size_t size = least(USUAL_STACK, room / 2);
        if (&trimaran_wanted_stack != NULL) {
            size = least(trimaran_wanted_stack, room / 2);
        } else if (asked > room - room / 8) {
            cannot_start("the board has too little RAM for that `stack`");
        } else if (asked != 0) {
            size = asked;
        }
        guard_size = power_of_two_within(room / 32);
        guard_start = (top - size - guard_size) & -guard_size;
        heap_end = guard_start;
        surplus = top - size - (guard_start + guard_size);
    } else if (asked != 0) {
        cannot_start("the linker script fixes the size of the stack, so `stack` cannot");
    } else if (SCRIPT(stack_size) != 0) {
        guard_size = power_of_two_within(SCRIPT(stack_size) / 8);
        guard_start = align_up(top - SCRIPT(stack_size), guard_size);
    }
    trimaran_stack_end = (char *)(guard_start + guard_size);
    protect(guard_start, guard_size, NO_ACCESS);
    return surplus;
}

static void start(void) {
    initialise_variables();
    heap_next = SCRIPT(heap_start);
    heap_end = SCRIPT(heap_end) - (SCRIPT(heap_end) == SCRIPT(stack) ? FIRST_STACK : 0);
    uintptr_t lowest_variable = least(SCRIPT(data_start), heap_next);
    uintptr_t image_end = SCRIPT(data_source) + SCRIPT(data_size);
    enable_memory(least(SCRIPT(entry), lowest_variable),
                  most(image_end, most(SCRIPT(stack), heap_end)));
    initialise_thread_locals();

    CommandLine line = read_command_line();
    environ = line.variables;
    protect_flash_and_null(lowest_variable);
    char *surplus = __builtin_alloca(place_stack(line.stack));
    __asm__ volatile("" : : "r"(surplus));
    open_standard_files();
    prepare_streams();
    __libc_init_array();
    exit(main(line.argc, line.argv, line.variables));
}
