// Linux, macOS and WASI.

#include "internal.h"
#include "machine.h"

#if !defined(_WIN32) && !TRI_IS_BARE_METAL

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

int tri_system_open(const char *path, TriOpenMode mode) {
    static const int flags[] = {
        [TRI_READ] = O_RDONLY,
        [TRI_REPLACE] = O_WRONLY | O_CREAT | O_TRUNC,
        [TRI_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
    };
    return open(path, flags[mode], 0666);
}

int tri_system_remove_file(const char *path) { return unlink(path); }

int tri_system_rename(const char *from, const char *to) { return rename(from, to); }

int tri_system_create_dir(const char *path) { return mkdir(path, 0777); }

int tri_system_remove_dir(const char *path) { return rmdir(path); }

int tri_system_read_dir(const char *path, void (*found)(const char *name)) {
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return -1;
    }
    // Only errno tells a failure from the end.
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(folder)) != NULL) {
        found(entry->d_name);
    }
    int error = errno;
    closedir(folder);
    errno = error;
    return error == 0 ? 0 : -1;
}

int tri_system_is_dir(const char *path) {
    struct stat status;
    return stat(path, &status) < 0 ? -1 : S_ISDIR(status.st_mode) != 0;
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
