// What compiled Tri and the runtime know of each other.
//
// One IR text serves every target, so nothing here is other than an int64_t or a pointer.

#ifndef TRI_H
#define TRI_H

#include "machine.h"

#include <stdint.h>

// Marks a variable of which each task has its own. A program without tasks pays nothing for it.
#if defined(TRI_TASKS) && TRI_HAS_THREADS
#define TRI_PER_THREAD _Thread_local
#else
#define TRI_PER_THREAD
#endif

// An array or a string. A string always has one more byte than its capacity, for C's NUL.
typedef struct {
    // Zero for one that is part of the executable, and read-only.
    int64_t count;
    int64_t length;
    int64_t capacity;
    char elements[];
} TriArray;

typedef struct TriFreeBlock {
    struct TriFreeBlock *next;
} TriFreeBlock;

// Takes 8 bytes at any pointer width.
typedef union {
    TriFreeBlock *first;
    int64_t width;
} TriFreeList;

// A place in the source: 32 bits for the id of an anchor, and then 16 each for how many lines and
// columns it is past that anchor.
typedef int64_t TriSite;

typedef struct {
    int64_t id;
    // An index into tri_file_names.
    int64_t file;
    int64_t line;
    int64_t column;
} TriAnchor;

typedef void TriDestroy(void *block, int64_t budget);
typedef void TriRetainElements(TriArray *array);

enum { TRI_MAX_SMALL_BLOCK = 1024 };

// The compiled program defines these.

int64_t tri_main(void);
// Each name ends with a NUL.
extern const char tri_file_names[];
// One for every id that a site has.
extern const TriAnchor tri_anchors[];
// How much stack the program can use between two checks of tri_stack_limit.
int64_t tri_stack_reserve(void);

// start.c

extern TRI_PER_THREAD char *tri_stack_limit;
_Noreturn void tri_exit(int64_t code);

// memory.c. The size of a block is a multiple of 8.

// The free blocks of each small size, at the index size / 8.
extern TRI_PER_THREAD TriFreeList tri_free_lists[TRI_MAX_SMALL_BLOCK / 8 + 1];
// If set, every block goes through tri_allocate and tri_free.
extern int64_t tri_is_checking;
void *tri_allocate(int64_t size);
void tri_free(void *block, int64_t size);

// deferred.c

extern TRI_PER_THREAD int64_t tri_deferred_count;
void tri_defer(void *block, TriDestroy *destroy);
void tri_destroy_deferred(int64_t budget);

// arrays.c

TriArray *tri_array_new(int64_t capacity, int64_t element_size);
// Takes one count of an array and gives an equal one that is unshared and has room for `extra`
// more elements. `retain` is null if the elements hold no counts.
TriArray *tri_array_reserve(TriArray *array, int64_t extra, int64_t element_size,
                            TriRetainElements *retain);
void tri_array_free(TriArray *array, int64_t element_size);

// strings.c

int64_t tri_string_differs(const TriArray *a, const TriArray *b);
int64_t tri_string_compare(const TriArray *a, const TriArray *b);
int64_t tri_string_word(const TriArray *text, int64_t index);
int64_t tri_string_find_byte(const TriArray *text, int64_t byte, int64_t from);

// panic.c

// Writes ` at FILE:LINE:COL` to stderr.
void tri_report_site(TriSite site);
_Noreturn void tri_panic(const TriArray *message, TriSite site);
_Noreturn void tri_panic_overflow(TriSite site);
_Noreturn void tri_panic_division(TriSite site);
_Noreturn void tri_panic_shift(TriSite site);
_Noreturn void tri_panic_index(int64_t index, int64_t length, TriSite site);
_Noreturn void tri_panic_range(int64_t from, int64_t to, int64_t length, TriSite site);
_Noreturn void tri_panic_length(int64_t length, TriSite site);
_Noreturn void tri_panic_stack(void);

// The tri_os_ functions are the intrinsics of the same names, and are documented with them.

// output.c

// Called before each call of the user's C, so that its output and Tri's stay in order.
void tri_before_c(void);
int64_t tri_os_print(const TriArray *bytes);
int64_t tri_os_print_error(const TriArray *bytes);
int64_t tri_os_flush(void);

// input.c

TriArray *tri_os_fetched(void);
int64_t tri_os_read_line(void);
int64_t tri_os_read_all(void);

// files.c

int64_t tri_os_read_file(TriArray *path);
int64_t tri_os_write_file(TriArray *path, const TriArray *bytes, int64_t append);
int64_t tri_os_remove_file(TriArray *path);
int64_t tri_os_rename(TriArray *from, TriArray *to);
int64_t tri_os_create_dir(TriArray *path);
int64_t tri_os_remove_dir(TriArray *path);
int64_t tri_os_read_dir(TriArray *path);
int64_t tri_os_is_dir(TriArray *path);

// process.c

int64_t tri_is_chosen_test(TriArray *name);
_Noreturn void tri_no_such_test(void);
int64_t tri_os_argument(int64_t index);
int64_t tri_os_variable(TriArray *name);
int64_t tri_os_sleep(int64_t nanoseconds);
int64_t tri_os_arch(void);
int64_t tri_os_name(void);

// posix.c or windows.c

int64_t tri_os_wall_clock(void);
int64_t tri_os_steady_clock(void);

#endif
