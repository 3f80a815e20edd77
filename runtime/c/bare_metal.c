// A board with no operating system. picolibc and Trimaran's start code give it streams, arguments
// and variables, and its clocks are the host's.

#include "internal.h"
#include "machine.h"

#if TRI_IS_BARE_METAL

#include <semihost.h>
#include <stdlib.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

// The start code makes a stack of this size if half of the RAM holds it, with a guard at its end.
const size_t trimaran_wanted_stack = 272 << 20;
extern char *trimaran_stack_end;

void tri_system_start(int argc, char **argv) {
    tri_argument_count = argc;
    tri_arguments = argv;
}

void tri_system_run_on_stack(size_t size, void (*run)(void)) {
    if (size <= (uintptr_t)__builtin_frame_address(0) - (uintptr_t)trimaran_stack_end) {
        run();
    }
}

int64_t tri_system_write_error(int file) {
    (void)file;
    return tri_outcome(-1);
}

const char *tri_system_variable(const char *name) { return getenv(name); }

int64_t tri_os_steady_clock(void) {
    uint64_t ticks = sys_semihost_elapsed(), per_second = sys_semihost_tickfreq();
    return (int64_t)(ticks / per_second * NANOSECONDS_PER_SECOND +
                     ticks % per_second * NANOSECONDS_PER_SECOND / per_second);
}

// Semihosting tells the time in whole seconds, so it is asked once.
int64_t tri_os_wall_clock(void) {
    static int64_t at_reset;
    if (at_reset == 0) {
        at_reset = (int64_t)sys_semihost_time() * NANOSECONDS_PER_SECOND - tri_os_steady_clock();
    }
    return at_reset + tri_os_steady_clock();
}

// No timer is common to all boards, so there is nothing to wake up by.
void tri_system_sleep(int64_t nanoseconds) {
    int64_t start = tri_os_steady_clock();
    while (tri_os_steady_clock() - start < nanoseconds) {
    }
}

#endif
