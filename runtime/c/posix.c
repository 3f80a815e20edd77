// Linux, macOS and WASI.

#include "internal.h"
#include "machine.h"

#if !defined(_WIN32) && !TRI_IS_BARE_METAL

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef __wasi__
#include <signal.h>
#include <sys/mman.h>
#endif

enum { NANOSECONDS_PER_SECOND = 1000000000 };

void tri_system_start(int argc, char **argv) {
    tri_argument_count = argc;
    tri_arguments = argv;
#ifndef __wasi__
    // A closed pipe is then an error of the write, as it is on the other systems.
    signal(SIGPIPE, SIG_IGN);
#endif
}

#ifdef __wasi__

static char *new_stack(size_t size) { return aligned_alloc(16, size); }

#else

// Tri checks its own depth. The guard at the end is for the user's C.
static char *new_stack(size_t size) {
    const size_t guard_size = 64 * 1024;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (stack == MAP_FAILED) {
        return NULL;
    }
    mprotect(stack, guard_size, PROT_NONE);
    return stack;
}

#endif

void tri_system_run_on_stack(size_t size, void (*run)(void)) {
    char *stack = new_stack(size);
    if (stack != NULL) {
        tri_switch_stack(stack + size, run);
    }
}

int64_t tri_system_write_error(int file) {
    (void)file;
    return tri_outcome(-1);
}

const char *tri_system_variable(const char *name) { return getenv(name); }

void tri_system_sleep(int64_t nanoseconds) {
    struct timespec left = {
        .tv_sec = (time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
        .tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND),
    };
    while (nanosleep(&left, &left) < 0 && errno == EINTR) {
    }
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

int64_t tri_os_wall_clock(void) { return read_clock(CLOCK_REALTIME); }

int64_t tri_os_steady_clock(void) { return read_clock(CLOCK_MONOTONIC); }

#endif
