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

static TriResource *next_readable_file(size_t *cursor) {
    TriResource *file;
    do {
        file = tri_next_resource(cursor);
    } while (file != NULL && !(file->kind == TRI_REGULAR_FILE && file->can_read));
    return file;
}

// The system's position in each of those files at the last fork, in their order.
static off_t *cell_positions;

static void note_positions(void) {
    TriResource *file;
    for (size_t cursor = 0, count = 0; (file = next_readable_file(&cursor)) != NULL; count++) {
        cell_positions = tri_reallocate(cell_positions, (count + 1) * sizeof *cell_positions);
        cell_positions[count] = lseek((int)file->native, 0, SEEK_CUR);
    }
}

// Both processes share a file's position. What the failed cell has read ahead died with it, so
// without this the next cell would skip that part of the file.
void tri_cell_roll_back(void) {
    TriResource *file;
    for (size_t cursor = 0, count = 0; (file = next_readable_file(&cursor)) != NULL; count++) {
        lseek((int)file->native, cell_positions[count], SEEK_SET);
        tri_forget_unread(file);
    }
}

// Threads that wait for their next task do not come along into the child.
int tri_cell_fork(void) {
    note_positions();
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
