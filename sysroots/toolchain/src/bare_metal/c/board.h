// What the files of the start code share. They are compiled as one unit, so all of it is static.
//
// The start code stands in for a kernel. It gives picolibc streams, files, arguments and variables
// through semihosting, and ends the run when the CPU faults.

#ifndef BOARD_H
#define BOARD_H

#include <semihost.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A program may define any function that picolibc expects of a system. Its own then counts.
#define REPLACEABLE __attribute__((weak))

// For what assembly refers to, which the compiler does not see.
#define USED __attribute__((used))

// memory.c

static _Noreturn void start(void) __asm__("trimaran_start") USED;
// Takes memory from the heap for good, or ends the run.
static void *take(size_t size, size_t alignment);
static size_t heap_left(void);
static bool is_in_stack_guard(uintptr_t address);

// command_line.c

typedef struct {
    int argc;
    char **argv;
    char **variables;
    // In bytes, or 0 if the run names no size.
    size_t stack;
} CommandLine;

static CommandLine read_command_line(void);

// ending.c

// The host's file in which to say that an exit is the program's, and not QEMU's, or null.
static const char *confirmation_file;
static _Noreturn void cannot_start(const char *reason);
// `address` is the one that was accessed, or else `pc` again.
static _Noreturn void end_by_fault(int signal, uintptr_t pc, uintptr_t address);

// files.c, and streams.c on top of it

static void open_standard_files(void);
static void prepare_streams(void);

// Each architecture has its own of the following. Its `_start` sets up the stack, the
// floating-point unit and the handler of faults, and goes on in `start`.

typedef enum { NO_ACCESS, READ_ONLY } Access;

// Makes the program's memory, which lies in this range, fit for any access that C may make.
static void enable_memory(uintptr_t from, uintptr_t to);
// `size` is a power of two that divides `base`. A later call overrides an earlier one.
static void protect(uintptr_t base, size_t size, Access access);

#endif
