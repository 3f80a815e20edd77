// Tri's runtime for a row of cells, each of which is a program of its own, on one heap.

#define TRI_TASKS
// What a program defines for the runtime is reached through pointers here.
#define tri_anchors (*cell_anchors)
#define tri_file_names (*cell_file_names)
#define main tri_unused_main

#include "runtime.c"

enum {
    CELL_STACK = 256 << 20,
    // A kept closure runs code of earlier cells, so no one cell can say how much is needed.
    CELL_STACK_RESERVE = 64 << 20,
};

const TriAnchor (*cell_anchors)[];
const char (*cell_file_names)[];

int64_t tri_main(void) { abort(); }

int64_t tri_stack_reserve(void) { return CELL_STACK_RESERVE; }

void tri_release_constants(void) {}

// A table of pointers that are null until they are set.
typedef struct {
    void **entries;
    size_t length;
} CellTable;

static void **cell_entry(CellTable *table, int64_t index) {
    if ((size_t)index >= table->length) {
        size_t length = 2 * (size_t)index + 1;
        void **entries = tri_shared_allocate(length * sizeof *entries);
        for (size_t at = 0; at < table->length; at++) {
            entries[at] = table->entries[at];
        }
        free(table->entries);
        *table = (CellTable){entries, length};
    }
    return &table->entries[index];
}

// Each holds an array with the value of one variable.
static CellTable cell_slots;

TriArray *tri_cell_take(int64_t slot) {
    TriArray *held = *cell_entry(&cell_slots, slot);
    *cell_entry(&cell_slots, slot) = NULL;
    return held;
}

void tri_cell_keep(int64_t slot, TriArray *held) {
    held->count++;
    *cell_entry(&cell_slots, slot) = held;
}

// LLVM's JIT cannot link variables of which each thread has its own, so code asks for them here.

void *tri_cell_local(int64_t index, int64_t size) {
    static _Thread_local CellTable locals;
    void **local = cell_entry(&locals, index);
    if (*local == NULL) {
        *local = tri_shared_allocate((size_t)size + 1);
    }
    return *local;
}

#define ADDRESS_OF(variable)                                                                       \
    void *variable##_address(void) { return (void *)&variable; }

ADDRESS_OF(tri_backtrace)
ADDRESS_OF(tri_deferred_count)
ADDRESS_OF(tri_free_lists)
ADDRESS_OF(tri_stack_limit)

void tri_cell_start(void) {
    static char *arguments[] = {"repl", NULL};
    tri_system_start(1, arguments);
    tri_start_output();
}

// Threads that wait for their next task do not come along into the child.
int tri_cell_fork(void) {
    tri_lock_tasks();
    pid_t child = fork();
    if (child == 0) {
        idle_threads = NULL;
    }
    tri_unlock_tasks();
    return child;
}

// Returns only if the cell has come to its end.
void tri_cell_run(int64_t (*entry)(void), const void *anchors, const void *file_names) {
    char here;
    tri_stack_limit = (char *)((uintptr_t)&here - CELL_STACK);
    cell_anchors = anchors;
    cell_file_names = file_names;
    entry();
    tri_finish_tasks();
    tri_update_files();
    if (tri_os_flush() == TRI_BROKEN_PIPE) {
        exit(TRI_EXIT_BROKEN_PIPE);
    }
    TriArray *mark = tri_cell_take(0);
    if (mark == NULL) {
        tri_panic_nowhere("a cell cannot `return`");
    }
    tri_array_free(mark, 1);
}
