// Gathers small writes to a regular file.
//
// There is one buffer, which is emptied before the program asks the system for anything else. So
// nothing that the program does can tell that it is there. A write that then fails is reported by
// the next call on that file, or else by a panic at the end.

#include "lock.h"
#include "system.h"

#if TRI_HAS_FILES

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char unwritten[32 * 1024];
static size_t unwritten_size;
static TriResource *unwritten_file;
// Can be read without the lock.
static TRI_ATOMIC bool has_unwritten;

void tri_empty_write_buffer(void) {
    if (unwritten_size == 0) {
        return;
    }
    int64_t outcome = tri_write_all((int)unwritten_file->native, unwritten, unwritten_size);
    if (outcome < 0) {
        unwritten_file->unreported_error = outcome;
    }
    unwritten_size = 0;
    has_unwritten = false;
}

void tri_update_files(void) {
    if (has_unwritten) {
        tri_lock_resources();
        tri_empty_write_buffer();
        tri_unlock_resources(0);
    }
}

int64_t tri_settle(TriResource *resource) {
    tri_empty_write_buffer();
    int64_t outcome = resource->unreported_error;
    resource->unreported_error = 0;
    return outcome;
}

static void complain(const char *text) { tri_write_all(TRI_STDERR, text, strlen(text)); }

// The lock is kept, so that no other task writes after this.
static void finish_files(void) {
    tri_lock_resources();
    tri_empty_write_buffer();
    bool has_failed = false;
    size_t cursor = 0;
    for (const TriResource *file; (file = tri_next_resource(&cursor)) != NULL;) {
        if (file->unreported_error < 0) {
            bool is_full = file->unreported_error == TRI_STORAGE_FULL;
            complain("panic: cannot write to ");
            complain(file->path);
            complain(is_full ? ": no space left\n" : ": input or output error\n");
            has_failed = true;
        }
    }
    if (has_failed) {
        _exit(TRI_EXIT_PANIC);
    }
}

int64_t tri_buffer_write(TriResource *file, const char *bytes, size_t size) {
    static bool finishes_at_exit;
    if (!finishes_at_exit && atexit(finish_files) != 0) {
        tri_panic_memory();
    }
    finishes_at_exit = true;

    bool fits = size <= sizeof unwritten - unwritten_size;
    if (unwritten_size == 0 || file != unwritten_file || !fits) {
        int64_t outcome = tri_settle(file);
        if (outcome < 0) {
            return outcome;
        }
    }
    if (size > sizeof unwritten) {
        return tri_write_all((int)file->native, bytes, size);
    }
    if (unwritten_size == 0) {
        unwritten_file = file;
        has_unwritten = true;
    }
    memcpy(unwritten + unwritten_size, bytes, size);
    unwritten_size += size;
    return 0;
}

#else

void tri_update_files(void) {}

#endif
