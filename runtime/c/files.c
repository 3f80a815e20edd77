// Files, folders and links, by their paths.

#include "system.h"

#if TRI_HAS_FILES

#include <string.h>
#include <unistd.h>

// Null if the path holds a NUL. What it leads to is up to date afterwards.
static const char *c_path(TriArray *path) {
    tri_update_files();
    return tri_c_string(path);
}

static int64_t on_path(int (*operation)(const char *), TriArray *path) {
    const char *name = c_path(path);
    return name == NULL ? TRI_INVALID_INPUT : tri_outcome(operation(name));
}

static int64_t on_paths(int (*operation)(const char *, const char *), TriArray *from,
                        TriArray *to) {
    const char *first = c_path(from);
    const char *second = c_path(to);
    if (first == NULL || second == NULL) {
        return TRI_INVALID_INPUT;
    }
    return tri_outcome(operation(first, second));
}

int64_t tri_open_descriptor(TriArray *path, int flags) {
    const char *name = c_path(path);
    if (name == NULL) {
        return TRI_INVALID_INPUT;
    }
    // Each system has its own way to refuse a folder.
    if (tri_system_is_dir(name) == 1) {
        return flags & TRI_EXCLUSIVE ? TRI_ALREADY_EXISTS : TRI_IS_A_DIRECTORY;
    }
    return tri_outcome(tri_system_open(name, flags));
}

int64_t tri_os_read_file(TriArray *path) {
    int64_t file = tri_open_descriptor(path, TRI_READ);
    if (file < 0) {
        return file;
    }
    tri_fetch_nothing();
    int64_t outcome = tri_fetch_rest_of((int)file);
    close((int)file);
    return outcome;
}

int64_t tri_os_write_file(TriArray *path, const TriArray *bytes, int64_t append) {
    int flags = TRI_WRITE | TRI_CREATE | (append ? TRI_APPEND : TRI_TRUNCATE);
    int64_t file = tri_open_descriptor(path, flags);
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

int64_t tri_os_file_remove_tree(TriArray *path) { return on_path(tri_system_remove_tree, path); }

int64_t tri_os_is_dir(TriArray *path) { return on_path(tri_system_is_dir, path); }

int64_t tri_os_rename(TriArray *from, TriArray *to) {
    return on_paths(tri_system_rename, from, to);
}

int64_t tri_os_file_symlink(TriArray *target, TriArray *link) {
    return on_paths(tri_system_symlink, target, link);
}

int64_t tri_os_file_hard_link(TriArray *original, TriArray *link) {
    return on_paths(tri_system_hard_link, original, link);
}

int64_t tri_os_file_read_link(TriArray *path) { return on_path(tri_system_read_link, path); }

int64_t tri_os_file_canonicalize(TriArray *path) { return on_path(tri_system_canonicalize, path); }

int64_t tri_os_file_set_mode(TriArray *path, int64_t mode) {
    const char *name = c_path(path);
    return name == NULL ? TRI_INVALID_INPUT : tri_outcome(tri_system_set_mode(name, (int)mode));
}

int64_t tri_fetch_metadata(const TriMetadata *it) {
    const int64_t words[] = {it->kind,  it->length, it->modified, it->mode,
                             it->links, it->device, it->inode};
    tri_fetch_words(words, sizeof words / sizeof *words);
    return 0;
}

int64_t tri_os_file_metadata(TriArray *path, int64_t follows) {
    const char *name = c_path(path);
    if (name == NULL) {
        return TRI_INVALID_INPUT;
    }
    TriMetadata metadata;
    int64_t outcome = tri_outcome(tri_system_metadata(name, follows, &metadata));
    return outcome < 0 ? outcome : tri_fetch_metadata(&metadata);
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
