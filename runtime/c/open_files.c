// What can be done to an open file besides reading and writing it.

#include "system.h"

#if TRI_HAS_FILES

#include <string.h>
#include <unistd.h>

int64_t tri_os_file_open(TriArray *path, int64_t flags) {
    int64_t descriptor = tri_open_descriptor(path, (int)flags);
    if (descriptor < 0) {
        return descriptor;
    }
    TriMetadata metadata;
    bool is_regular =
        tri_system_status((int)descriptor, &metadata) == 0 && metadata.kind == TRI_IS_FILE;

    tri_lock_resources();
    TriResource *file =
        is_regular ? tri_add_resource(TRI_REGULAR_FILE, &tri_file_driver, (intptr_t)descriptor)
                   : tri_add_resource(TRI_DEVICE, &tri_device_driver, (intptr_t)descriptor);
    file->can_read = (flags & TRI_READ) != 0;
    file->can_write = (flags & TRI_WRITE) != 0;
    file->path = tri_reallocate(NULL, (size_t)path->length + 1);
    strcpy(file->path, tri_c_string(path));
    return tri_unlock_resources(file->handle);
}

// Takes the lock, and brings the system's idea of the file into line with the program's. Gives its
// descriptor, or an error.
static int64_t lock_file(int64_t handle, bool changes) {
    tri_lock_resources();
    TriResource *file = tri_find_resource(handle);
    if (file == NULL) {
        return TRI_CLOSED;
    }
    if (changes && !file->can_write) {
        return TRI_PERMISSION_DENIED;
    }
    int64_t outcome = tri_settle(file);
    if (outcome == 0 && file->kind == TRI_REGULAR_FILE) {
        outcome = tri_forget_unread(file);
    }
    return outcome < 0 ? outcome : file->native;
}

int64_t tri_os_file_status(int64_t handle) {
    int64_t file = lock_file(handle, false);
    TriMetadata metadata;
    int64_t outcome = file < 0 ? file : tri_outcome(tri_system_status((int)file, &metadata));
    tri_unlock_resources(0);
    return outcome < 0 ? outcome : tri_fetch_metadata(&metadata);
}

int64_t tri_os_file_seek(int64_t handle, int64_t offset, int64_t origin) {
    int64_t file = lock_file(handle, false);
    if (file >= 0 && tri_find_resource(handle)->kind != TRI_REGULAR_FILE) {
        file = TRI_UNSUPPORTED;
    }
    int whence = origin == 0 ? SEEK_SET : origin == 1 ? SEEK_CUR : SEEK_END;
    return tri_unlock_resources(file < 0 ? file : tri_outcome(lseek((int)file, offset, whence)));
}

int64_t tri_os_file_set_len(int64_t handle, int64_t length) {
    int64_t file = lock_file(handle, true);
    return tri_unlock_resources(file < 0 ? file
                                         : tri_outcome(tri_system_set_length((int)file, length)));
}

int64_t tri_os_file_sync(int64_t handle) {
    int64_t file = lock_file(handle, true);
    return tri_unlock_resources(file < 0 ? file : tri_outcome(tri_system_sync((int)file)));
}

#endif
