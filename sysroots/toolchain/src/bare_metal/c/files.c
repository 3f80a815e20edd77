// File descriptors, for the host's standard streams and its files.
//
// picolibc's own layer for semihosting has one console for all three streams.

#include "board.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 32, STANDARD_FILES = 3 };

typedef struct {
    // Semihosting's number for it, which is never 0. A free descriptor has 0.
    int handle;
    bool appends;
    // Semihosting can seek, but cannot tell.
    off_t position;
} File;

static File files[MOST_FILES];

static void open_standard_files(void) {
    files[STDIN_FILENO].handle = sys_semihost_open(":tt", SH_OPEN_R);
    files[STDOUT_FILENO].handle = sys_semihost_open(":tt", SH_OPEN_W);
    files[STDERR_FILENO].handle = sys_semihost_open(":tt", SH_OPEN_A);
}

static int fail_with(int error) {
    errno = error;
    return -1;
}

// Linux and picolibc agree on the numbers up to ERANGE.
static int fail_as_host(void) {
    int error = sys_semihost_errno();
    return fail_with(error > 0 && error <= ERANGE ? error : EIO);
}

static File *file_of(int descriptor) {
    bool is_open = descriptor >= 0 && descriptor < MOST_FILES && files[descriptor].handle != 0;
    return is_open ? &files[descriptor] : NULL;
}

static off_t seek_file(int descriptor, off_t offset, int whence) {
    File *file = file_of(descriptor);
    if (file == NULL || descriptor < STANDARD_FILES) {
        return fail_with(file == NULL ? EBADF : ESPIPE);
    }
    if (whence == SEEK_CUR) {
        offset += file->position;
    } else if (whence == SEEK_END) {
        offset += (off_t)sys_semihost_flen(file->handle);
    }
    if (offset < 0 || sys_semihost_seek(file->handle, (uintptr_t)offset) != 0) {
        return fail_with(EINVAL);
    }
    return file->position = offset;
}

// Semihosting answers with how many bytes it did not move, so a failed read looks like the end.
static ssize_t read_file(int descriptor, void *bytes, size_t size) {
    File *file = file_of(descriptor);
    if (file == NULL) {
        return fail_with(EBADF);
    }
    size_t left = sys_semihost_read(file->handle, bytes, size);
    if (left > size) {
        return fail_as_host();
    }
    file->position += (off_t)(size - left);
    return (ssize_t)(size - left);
}

static ssize_t write_file(int descriptor, const void *bytes, size_t size) {
    File *file = file_of(descriptor);
    if (file == NULL) {
        return fail_with(EBADF);
    }
    if (file->appends) {
        seek_file(descriptor, 0, SEEK_END);
    }
    size_t left = sys_semihost_write(file->handle, bytes, size);
    if (left >= size && size > 0) {
        return fail_as_host();
    }
    file->position += (off_t)(size - left);
    return (ssize_t)(size - left);
}

static int close_file(int descriptor) {
    File *file = file_of(descriptor);
    if (file == NULL) {
        return fail_with(EBADF);
    }
    int handle = file->handle;
    file->handle = 0;
    return sys_semihost_close(handle) == 0 ? 0 : fail_as_host();
}

// Semihosting has only the modes of `fopen`, and not all of QEMU's versions append.
static int open_on_host(const char *path, int flags) {
    bool reads_only = (flags & O_ACCMODE) == O_RDONLY;
    int handle = sys_semihost_open(path, reads_only ? SH_OPEN_R_B : SH_OPEN_R_PLUS_B);
    if (handle < 0 && !((flags & O_CREAT) && sys_semihost_errno() == ENOENT)) {
        return fail_as_host();
    }
    if (handle >= 0) {
        if (!(flags & (O_TRUNC | O_EXCL))) {
            return handle;
        }
        sys_semihost_close(handle);
        if (flags & O_EXCL) {
            return fail_with(EEXIST);
        }
    }
    handle = sys_semihost_open(path, SH_OPEN_W_PLUS_B);
    return handle < 0 ? fail_as_host() : handle;
}

REPLACEABLE int open(const char *path, int flags, ...) {
    for (int descriptor = STANDARD_FILES; descriptor < MOST_FILES; descriptor++) {
        if (files[descriptor].handle == 0) {
            int handle = open_on_host(path, flags);
            if (handle < 0) {
                return -1;
            }
            files[descriptor] = (File){.handle = handle, .appends = flags & O_APPEND};
            return descriptor;
        }
    }
    return fail_with(EMFILE);
}

// The standard streams use the static names, as a program's own `read` may be something else.
REPLACEABLE __attribute__((alias("read_file"))) ssize_t read(int, void *, size_t);
REPLACEABLE __attribute__((alias("write_file"))) ssize_t write(int, const void *, size_t);
REPLACEABLE __attribute__((alias("seek_file"))) off_t lseek(int, off_t, int);
REPLACEABLE __attribute__((alias("close_file"))) int close(int);

REPLACEABLE int isatty(int descriptor) {
    File *file = file_of(descriptor);
    return file != NULL && sys_semihost_istty(file->handle) == 1;
}

REPLACEABLE int fstat(int descriptor, struct stat *status) {
    File *file = file_of(descriptor);
    if (file == NULL) {
        return fail_with(EBADF);
    }
    *status = (struct stat){.st_mode = S_IFCHR, .st_nlink = 1};
    if (descriptor >= STANDARD_FILES) {
        status->st_mode = S_IFREG;
        status->st_size = (off_t)sys_semihost_flen(file->handle);
    }
    return 0;
}

REPLACEABLE int unlink(const char *path) {
    return sys_semihost_remove(path) == 0 ? 0 : fail_as_host();
}

REPLACEABLE int rename(const char *from, const char *to) {
    return sys_semihost_rename(from, to) == 0 ? 0 : fail_as_host();
}
