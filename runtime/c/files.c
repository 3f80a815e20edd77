// Files and folders.

#include "internal.h"
#include "machine.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int64_t tri_outcome(int64_t result) {
    if (result >= 0) {
        return result;
    }
    switch (errno) {
    case ENOENT:
        return TRI_NOT_FOUND;
    case EACCES:
    case EPERM:
        return TRI_PERMISSION_DENIED;
    case EEXIST:
        return TRI_ALREADY_EXISTS;
    case EISDIR:
        return TRI_IS_A_DIRECTORY;
    case ENOTDIR:
        return TRI_NOT_A_DIRECTORY;
    case ENOTEMPTY:
        return TRI_DIRECTORY_NOT_EMPTY;
    case EINVAL:
        return TRI_INVALID_INPUT;
    case EPIPE:
        return TRI_BROKEN_PIPE;
    case ENOSPC:
        return TRI_STORAGE_FULL;
    default:
        return TRI_OTHER;
    }
}

#if TRI_HAS_FILES

static int64_t on_path(int (*operation)(const char *), TriArray *path) {
    const char *name = tri_c_string(path);
    return name == NULL ? TRI_INVALID_INPUT : tri_outcome(operation(name));
}

// Gives a file descriptor, or an error.
static int64_t open_file(TriArray *path, TriOpenMode mode) {
    const char *name = tri_c_string(path);
    if (name == NULL) {
        return TRI_INVALID_INPUT;
    }
    // Each system has its own way to refuse a folder.
    if (tri_system_is_dir(name) == 1) {
        return TRI_IS_A_DIRECTORY;
    }
    return tri_outcome(tri_system_open(name, mode));
}

int64_t tri_os_read_file(TriArray *path) {
    int64_t file = open_file(path, TRI_READ);
    if (file < 0) {
        return file;
    }
    tri_fetch_nothing();
    int64_t outcome = tri_fetch_rest_of((int)file);
    close((int)file);
    return outcome;
}

int64_t tri_os_write_file(TriArray *path, const TriArray *bytes, int64_t append) {
    int64_t file = open_file(path, append ? TRI_APPEND : TRI_REPLACE);
    if (file < 0) {
        return file;
    }
    int64_t written = tri_write_all((int)file, bytes->elements, (size_t)bytes->length);
    // A network file system may report a failed write only now.
    int64_t closed = tri_outcome(close((int)file));
    return written < 0 ? written : closed;
}

int64_t tri_os_remove_file(TriArray *path) { return on_path(tri_system_remove_file, path); }

int64_t tri_os_create_dir(TriArray *path) { return on_path(tri_system_create_dir, path); }

int64_t tri_os_remove_dir(TriArray *path) { return on_path(tri_system_remove_dir, path); }

int64_t tri_os_is_dir(TriArray *path) { return on_path(tri_system_is_dir, path); }

int64_t tri_os_rename(TriArray *from, TriArray *to) {
    const char *old_name = tri_c_string(from);
    const char *new_name = tri_c_string(to);
    if (old_name == NULL || new_name == NULL) {
        return TRI_INVALID_INPUT;
    }
    return tri_outcome(tri_system_rename(old_name, new_name));
}

static void fetch_name(const char *name) {
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
        tri_fetch_more(name, strlen(name) + 1);
    }
}

static int fetch_names(const char *path) { return tri_system_read_dir(path, fetch_name); }

int64_t tri_os_read_dir(TriArray *path) {
    tri_fetch_nothing();
    return on_path(fetch_names, path);
}

#endif
