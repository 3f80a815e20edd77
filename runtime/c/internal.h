// What the files of the runtime share, and compiled Tri never sees.
//
// The prefix keeps these names apart from those in a user's C.

#ifndef TRI_INTERNAL_H
#define TRI_INTERNAL_H

#include "os.h"
#include "tri.h"

#include <stdbool.h>
#include <stddef.h>

enum { TRI_STDIN, TRI_STDOUT, TRI_STDERR };

typedef enum {
    TRI_EXIT_USAGE = 2,
    TRI_EXIT_MEMORY_ERROR = 97,
    TRI_EXIT_PANIC = 101,
    // What a shell shows for a program that SIGPIPE ended.
    TRI_EXIT_BROKEN_PIPE = 141,
} TriExitCode;

// How an os_ intrinsic fails.
typedef enum {
    TRI_OTHER = -1,
    TRI_NOT_FOUND = -2,
    TRI_PERMISSION_DENIED = -3,
    TRI_ALREADY_EXISTS = -4,
    TRI_IS_A_DIRECTORY = -5,
    TRI_NOT_A_DIRECTORY = -6,
    TRI_DIRECTORY_NOT_EMPTY = -7,
    TRI_INVALID_INPUT = -8,
    TRI_BROKEN_PIPE = -9,
    TRI_STORAGE_FULL = -10,
    TRI_INVALID_DATA = -11,
    TRI_CLOSED = -12,
    TRI_TIMED_OUT = -13,
    TRI_UNSUPPORTED = -14,
    TRI_FILESYSTEM_LOOP = -15,
    TRI_TOO_MANY_OPEN_FILES = -16,
    TRI_CROSSES_DEVICES = -17,
    TRI_HOST_NOT_FOUND = -18,
    TRI_CONNECTION_REFUSED = -19,
    TRI_CONNECTION_RESET = -20,
    TRI_ADDRESS_IN_USE = -21,
    TRI_ADDRESS_NOT_AVAILABLE = -22,
    // The runtime waits and tries again. To a program it would be any other error.
    TRI_WOULD_BLOCK = -100,
} TriOsError;

// memory.c
void *tri_resize(void *block, int64_t old_size, int64_t new_size);

// large.c
// Null if no block of at least this size is kept.
void *tri_take_kept(size_t size);
void tri_keep_or_free(void *block, size_t size);
void tri_free_kept(void);

// checking.c
void tri_start_checking(void);
void *tri_checked_allocate(size_t size);
void tri_checked_free(void *block, size_t size);
void tri_check_freed_blocks(void);
void tri_check_for_leaks(void);

// strings.c
// Null if the string holds a NUL.
const char *tri_c_string(TriArray *text);

// panic.c
_Noreturn void tri_panic_nowhere(const char *message);
_Noreturn void tri_panic_memory(void);

// output.c
void tri_start_output(void);
int64_t tri_write_all(int file, const char *bytes, size_t size);
// A failure is kept for the next print or flush.
void tri_flush_quietly(void);
// These write to stderr, after all that was printed.
void tri_report_text(const char *text);
void tri_report_number(int64_t number);

// input.c. A fetch is built from an empty start, piece by piece.
void tri_fetch_nothing(void);
void tri_fetch_more(const char *bytes, size_t size);
int64_t tri_fetch_text(const char *text);
// Each is fetched as eight bytes, little-endian.
void tri_fetch_words(const int64_t *words, size_t count);
int64_t tri_fetch_rest_of(int file);

// write_buffer.c
// Writes what has been buffered for a file, before something else may look at that file.
void tri_update_files(void);

// errors.c
// Gives the result of a system call, or the error in errno if it is negative.
int64_t tri_outcome(int64_t result);

// process.c
extern int tri_argument_count;
extern char **tri_arguments;

// Each system has its own of the following. Text is UTF-8, and a failure is -1 with errno set.

// Prepares the streams, and sets the arguments.
void tri_system_start(int argc, char **argv);
// Calls `run`, which never returns, on a stack of its own. Returns only if there is no such stack.
void tri_system_run_on_stack(size_t size, void (*run)(void));
// Why a write to `file` has just failed.
int64_t tri_system_write_error(int file);
// Null if it is not set. The text lasts until the next call.
const char *tri_system_variable(const char *name);
void tri_system_sleep(int64_t nanoseconds);

#endif
