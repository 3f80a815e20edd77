// What compiled Tri and the runtime know of each other.
//
// One IR text serves every target, so nothing here is other than an int64_t or a pointer.

#ifndef TRI_H
#define TRI_H

#include <stdint.h>

// Marks a variable of which each task has its own. A program without tasks pays nothing for it.
#ifdef TRI_TASKS
#define TRI_PER_THREAD _Thread_local
#else
#define TRI_PER_THREAD
#endif

// What an array and its slices know of each other.
typedef struct TriSharing TriSharing;

// An array or a string. Its elements follow it in its block, unless it is a slice.
typedef struct {
    // How many hold it. Zero for one that is part of the executable, and read-only. Negative for
    // one that is linked: a slice, or an array that has slices.
    int64_t count;
    int64_t length;
    union {
        int64_t capacity;
        // Of one that is linked. Null for a slice of what is part of the executable.
        TriSharing *sharing;
    };
    union {
        char *elements;
        int64_t width;
    };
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
// Retains a range of an array's elements if `change` is 1, and releases them if it is -1. An array
// whose elements hold no counts has a null one.
typedef void TriRecount(void *array, int64_t from, int64_t to, int64_t change);

// A call that is under way in a debug build.
typedef struct TriFrame {
    union {
        const struct TriFrame *caller;
        int64_t caller_width;
    };
    union {
        // The function's name and then that of its file, each with a NUL.
        const char *function;
        int64_t function_width;
    };
    // Of the latest call that it has made: 32 bits for the line, and 32 for the column.
    int64_t position;
} TriFrame;

enum { TRI_MAX_SMALL_BLOCK = 1024 };

// The compiled program defines these.

int64_t tri_main(void);
// Each name ends with a NUL.
extern const char tri_file_names[];
// One for every id that a site has.
extern const TriAnchor tri_anchors[];
// How much stack the program can use between two checks of tri_stack_limit.
int64_t tri_stack_reserve(void);
// Releases the constants that this task has computed. Only a program with tasks has it.
void tri_release_constants(void);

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
// more elements.
TriArray *tri_array_reserve(TriArray *array, int64_t extra, int64_t element_size,
                            TriRecount *recount);
// Renumbers the elements of an unshared array from `from` on, so that they start at `to`, and gives
// the array. It has room for that, and its elements have a size. The caller then sets the length.
TriArray *tri_array_shift(TriArray *array, int64_t from, int64_t to, int64_t element_size);
// Takes one count of an array, and gives an unshared one with copies of the elements of `front`
// before its own.
TriArray *tri_array_prepend(TriArray *array, const TriArray *front, int64_t element_size,
                            TriRecount *recount);
// Gives a part of an array, with a count. The range has been checked.
TriArray *tri_array_slice(TriArray *array, int64_t from, int64_t to, int64_t element_size,
                          TriRecount *recount);
// The array that a slice shows a part of. Null for what is no slice, or one of the executable.
const TriArray *tri_array_whole(const TriArray *array);
// Takes one count of a linked array. Gives an array that the caller must now destroy, or null.
TriArray *tri_release_linked(TriArray *array, int64_t element_size, TriRecount *recount);
// Frees a dead array's block. Also takes one count of a linked array whose elements hold no counts.
void tri_array_free(TriArray *array, int64_t element_size);
// Gives an array's bytes, with a NUL after them, for C.
char *tri_bytes_with_nul(TriArray *bytes);

// strings.c

int64_t tri_string_differs(const TriArray *a, const TriArray *b);
int64_t tri_string_compare(const TriArray *a, const TriArray *b);
int64_t tri_string_word(const TriArray *text, int64_t index);
int64_t tri_string_find_byte(const TriArray *text, int64_t byte, int64_t from);

// panic.c

// The innermost call.
extern TRI_PER_THREAD const TriFrame *tri_backtrace;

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
// os.h declares the others.

// output.c

// Called before each call of the user's C, so that its output and Tri's stay in order.
void tri_before_c(void);
int64_t tri_os_print(const TriArray *bytes);
int64_t tri_os_print_error(const TriArray *bytes);
int64_t tri_os_flush(void);

// process.c

int64_t tri_is_chosen_test(TriArray *name);
_Noreturn void tri_no_such_test(void);
void *tri_ptr_null(void);
int64_t tri_ptr_is_null(const void *pointer);

#endif
