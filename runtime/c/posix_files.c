// The files of Linux, macOS and WASI.

#include "system.h"

#if !defined(_WIN32) && TRI_HAS_FILES

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// No path is longer on any of these systems.
enum { PATH_SIZE = 4096 };

int tri_system_open(const char *path, int flags) {
    int access = !(flags & TRI_WRITE) ? O_RDONLY : flags & TRI_READ ? O_RDWR : O_WRONLY;
    int how = (flags & TRI_APPEND ? O_APPEND : 0) | (flags & TRI_CREATE ? O_CREAT : 0) |
              (flags & TRI_TRUNCATE ? O_TRUNC : 0) | (flags & TRI_EXCLUSIVE ? O_EXCL : 0);
    return open(path, access | how | O_CLOEXEC, 0666);
}

int tri_system_remove_file(const char *path) { return unlink(path); }

int tri_system_rename(const char *from, const char *to) { return rename(from, to); }

int tri_system_create_dir(const char *path) { return mkdir(path, 0777); }

int tri_system_remove_dir(const char *path) { return rmdir(path); }

// Only errno tells a failure from the end.
static const char *next_name(DIR *folder) {
    errno = 0;
    const struct dirent *entry = readdir(folder);
    return entry == NULL ? NULL : entry->d_name;
}

// Gives the outcome that errno holds.
static int finish_folder(DIR *folder) {
    int error = errno;
    closedir(folder);
    return error == 0 ? 0 : tri_fail_with(error);
}

int tri_system_read_dir(const char *path, void (*found)(const char *name)) {
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return -1;
    }
    for (const char *name; (name = next_name(folder)) != NULL;) {
        found(name);
    }
    return finish_folder(folder);
}

static int remove_entry(int parent, const char *name, int depth);

// Gives how many entries it has removed. Each folder is opened from its parent and never through a
// link, so a folder that is swapped for a link meanwhile leads nowhere.
static int empty_folder(int parent, const char *name, int depth) {
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    DIR *folder = fdopendir(descriptor);
    if (folder == NULL) {
        int error = errno;
        close(descriptor);
        return tri_fail_with(error);
    }
    int removed = 0;
    for (const char *entry; (entry = next_name(folder)) != NULL;) {
        if (strcmp(entry, ".") == 0 || strcmp(entry, "..") == 0) {
            continue;
        }
        if (remove_entry(descriptor, entry, depth + 1) < 0 && errno != ENOENT) {
            break;
        }
        removed++;
    }
    return finish_folder(folder) < 0 ? -1 : removed;
}

static int remove_entry(int parent, const char *name, int depth) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
        return -1;
    }
    if (!S_ISDIR(status.st_mode)) {
        return unlinkat(parent, name, 0);
    }
    // Each level takes a descriptor and some stack.
    if (depth > PATH_SIZE) {
        return tri_fail_with(EMFILE);
    }
    // Some systems skip entries of a folder that shrinks while it is read.
    for (;;) {
        int removed = empty_folder(parent, name, depth);
        if (removed < 0) {
            return -1;
        }
        int outcome = unlinkat(parent, name, AT_REMOVEDIR);
        if (outcome == 0 || errno != ENOTEMPTY || removed == 0) {
            return outcome;
        }
    }
}

int tri_system_remove_tree(const char *path) { return remove_entry(AT_FDCWD, path, 0); }

int tri_system_is_dir(const char *path) {
    struct stat status;
    return stat(path, &status) < 0 ? -1 : S_ISDIR(status.st_mode) != 0;
}

static int64_t nanoseconds_in(struct timespec time) {
    const int64_t second = 1000000000, limit = INT64_MAX / second - 1;
    int64_t seconds = time.tv_sec;
    return (seconds > limit ? limit : seconds < -limit ? -limit : seconds) * second + time.tv_nsec;
}

static int describe_status(const struct stat *status, TriMetadata *metadata) {
    mode_t mode = status->st_mode;
    *metadata = (TriMetadata){
        .kind = S_ISREG(mode)   ? TRI_IS_FILE
                : S_ISDIR(mode) ? TRI_IS_FOLDER
                : S_ISLNK(mode) ? TRI_IS_LINK
                                : TRI_IS_SPECIAL,
        .length = status->st_size,
#ifdef __APPLE__
        .modified = nanoseconds_in(status->st_mtimespec),
#else
        .modified = nanoseconds_in(status->st_mtim),
#endif
#ifdef __wasi__
        .mode = S_ISDIR(mode) ? 0777 : 0666,
#else
        .mode = mode & 07777,
#endif
        .links = (int64_t)status->st_nlink,
        .device = (int64_t)status->st_dev,
        .inode = (int64_t)status->st_ino,
    };
    return 0;
}

int tri_system_metadata(const char *path, bool follows, TriMetadata *metadata) {
    struct stat status;
    int outcome = follows ? stat(path, &status) : lstat(path, &status);
    return outcome < 0 ? -1 : describe_status(&status, metadata);
}

int tri_system_status(int file, TriMetadata *metadata) {
    struct stat status;
    return fstat(file, &status) < 0 ? -1 : describe_status(&status, metadata);
}

int tri_system_set_length(int file, int64_t length) { return ftruncate(file, length); }

int tri_system_sync(int file) {
#ifdef __APPLE__
    // There, fsync leaves the data in the disk's own cache.
    return fcntl(file, F_FULLFSYNC);
#else
    return fsync(file);
#endif
}

int tri_system_symlink(const char *target, const char *link) { return symlink(target, link); }

int tri_system_hard_link(const char *original, const char *link) {
    return linkat(AT_FDCWD, original, AT_FDCWD, link, 0);
}

int tri_system_read_link(const char *path) {
    char target[PATH_SIZE + 1];
    ssize_t size = readlink(path, target, PATH_SIZE);
    if (size < 0) {
        return -1;
    }
    target[size] = '\0';
    return (int)tri_fetch_text(target);
}

int tri_system_canonicalize(const char *path) {
    char resolved[PATH_SIZE + 1];
    return realpath(path, resolved) == NULL ? -1 : (int)tri_fetch_text(resolved);
}

int tri_system_set_mode(const char *path, int mode) {
#ifdef __wasi__
    (void)path;
    (void)mode;
    return tri_fail_with(ENOTSUP);
#else
    return chmod(path, (mode_t)mode);
#endif
}

#endif
