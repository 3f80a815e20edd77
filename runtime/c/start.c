// The start and the end of a program.

#include "internal.h"
#include "task_hooks.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIB = 1 << 20,
#ifdef __wasm__
    // Only part of each frame is here, and an engine may have to clear all of it.
    USUAL_STACK = 32 * MIB,
#else
    // Address space only, until it is used.
    USUAL_STACK = 256 * MIB,
#endif
    // What the runtime and the user's C get, even from the deepest Tri frame.
    C_STACK = TRI_IS_BARE_METAL ? 64 * 1024 : 2 * MIB,
    // The size of a stack is a multiple of this.
    STACK_GRAIN = TRI_IS_BARE_METAL ? 4096 : MIB,
};

TRI_PER_THREAD char *tri_stack_limit;
bool tri_maps_in_order;

static size_t tri_stack_size;

static void run(void);

size_t tri_room_below_limit(void) {
    return C_STACK + ((size_t)tri_stack_reserve() / STACK_GRAIN + 1) * STACK_GRAIN;
}

// The size of the first stack differs from system to system, and under QEMU it cannot even be
// asked for. So the program gets a new one.
int main(int argc, char **argv) {
    tri_system_start(argc, argv);
    tri_start_output();
    const char *checking = tri_system_variable("TRI_CHECK_MEMORY");
    if (checking != NULL && strcmp(checking, "1") == 0) {
        tri_start_checking();
    }

    size_t reserve = tri_room_below_limit();
    for (tri_stack_size = USUAL_STACK; tri_stack_size >= MIB; tri_stack_size /= 2) {
        tri_system_run_on_stack(tri_stack_size + reserve, run);
    }
    tri_panic_memory();
}

static void run(void) {
    char here;
    tri_stack_limit = (char *)((uintptr_t)&here - tri_stack_size);
    int64_t code = tri_main();
    tri_finish_tasks();
    if (tri_is_checking) {
        tri_fetch_nothing();
        tri_check_for_leaks();
    }
    tri_exit(code);
}

void tri_exit(int64_t code) {
    tri_fail_task((int)(code & 255));
    if (tri_is_checking) {
        tri_check_freed_blocks();
    }
    int64_t flushed = tri_os_flush();
    if (flushed == TRI_BROKEN_PIPE) {
        code = TRI_EXIT_BROKEN_PIPE;
    } else if (flushed < 0) {
        tri_panic_nowhere("cannot write to stdout");
    }
    exit((int)(code & 255));
}

void tri_end(int code) {
    tri_fail_task(code);
    if (tri_is_checking) {
        tri_check_freed_blocks();
    }
    exit(code);
}
