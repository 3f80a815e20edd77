// Reading and writing files, pipes and sockets.
//
// Nothing waits under the lock. A call tries, waits a little without the lock, and tries again. So
// a task that waits holds up no other, and it notices when another closes its handle.

#include "system.h"

#if TRI_HAS_FILES

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_SIZE = 32 * 1024, MILLISECOND = 1000000, LONGEST_WAIT = 50 * MILLISECOND };

static size_t unread_size(const TriUnread *unread) { return unread->end - unread->start; }

static void make_room_to_read(TriUnread *unread) {
    size_t size = unread_size(unread);
    if (unread->capacity - unread->end >= PIECE_SIZE) {
        return;
    }
    if (size > 0) {
        memmove(unread->bytes, unread->bytes + unread->start, size);
    }
    unread->start = 0;
    unread->end = size;
    if (size > PTRDIFF_MAX / 4) {
        tri_panic_memory();
    }
    if (unread->capacity < 2 * size + PIECE_SIZE) {
        unread->capacity = 2 * size + PIECE_SIZE;
        unread->bytes = tri_reallocate(unread->bytes, unread->capacity);
    }
}

// Gives how many bytes it has added to those that are unread, or an error.
static int64_t read_piece(TriResource *stream) {
    if (stream->native == TRI_NO_NATIVE) {
        return 0;
    }
    int64_t size = tri_settle(stream);
    if (size < 0) {
        return size;
    }
    TriUnread *unread = &stream->unread;
    make_room_to_read(unread);
    do {
        size = stream->driver->read(stream->native, unread->bytes + unread->end, PIECE_SIZE);
    } while (size < 0 && errno == EINTR);
    size = tri_outcome(size);
    if (size > 0) {
        unread->end += (size_t)size;
    } else if (size == 0 && stream->kind == TRI_PIPE) {
        stream->driver->close(stream->native);
        stream->native = TRI_NO_NATIVE;
    }
    return size;
}

static void fetch_from(TriUnread *unread, size_t size) {
    if (size > 0) {
        tri_fetch_more(unread->bytes + unread->start, size);
    }
    unread->start += size;
    unread->searched = 0;
}

// Of the first line with its end. Zero if that has not come yet.
static size_t line_size(TriUnread *unread) {
    size_t rest = unread_size(unread) - unread->searched;
    if (rest == 0) {
        return 0;
    }
    const char *start = unread->bytes + unread->start;
    const char *end = memchr(start + unread->searched, '\n', rest);
    if (end == NULL) {
        unread->searched += rest;
        return 0;
    }
    return (size_t)(end + 1 - start);
}

bool tri_read_outputs(const TriResource *resource) {
    bool has_read = false;
    for (int index = 0; index < 2; index++) {
        TriResource *output = tri_find_resource(resource->outputs[index]);
        if (output != NULL && output != resource) {
            has_read |= read_piece(output) > 0;
        }
    }
    return has_read;
}

int64_t tri_await(TriResource *resource, bool writes, int64_t *idle_since) {
    int64_t now = tri_os_steady_clock();
    if (*idle_since < 0) {
        *idle_since = now;
    }
    int64_t idle = now - *idle_since;
    if (resource->timeout > 0 && idle >= resource->timeout) {
        return TRI_TIMED_OUT;
    }

    bool has_read = tri_read_outputs(resource);
    intptr_t natives[3] = {resource->native};
    for (int index = 0; index < 2; index++) {
        const TriResource *output = tri_find_resource(resource->outputs[index]);
        natives[index + 1] = output != NULL ? output->native : TRI_NO_NATIVE;
    }

    // Where the system cannot say when to try again, the delay is a small part of the whole wait.
    int64_t patience = idle / 16 < LONGEST_WAIT ? idle / 16 : LONGEST_WAIT;
    const TriDriver *driver = resource->driver;
    tri_empty_write_buffer();
    tri_unlock_resources(0);
    tri_flush_quietly();
    if (!has_read) {
        driver->wait(natives, writes, (int)(patience / MILLISECOND) + 1);
    }
    tri_lock_resources();
    return 0;
}

// Gives 0 once it has fetched, TRI_WOULD_BLOCK, an error, or 1 if it has come closer.
static int64_t try_to_read(TriResource *stream, int64_t least, int64_t most, bool is_line) {
    if (!stream->can_read) {
        return TRI_PERMISSION_DENIED;
    }
    TriUnread *unread = &stream->unread;
    int64_t line = is_line ? (int64_t)line_size(unread) : 0;
    int64_t size = line > 0 ? line : (int64_t)unread_size(unread);
    // How much a read of a file gives must not depend on the size of a buffer.
    if (line == 0 && size < (stream->kind == TRI_REGULAR_FILE ? most : least)) {
        int64_t added = read_piece(stream);
        if (added != 0) {
            return added < 0 ? added : 1;
        }
    }
    fetch_from(unread, (size_t)(size < most ? size : most));
    bool is_spent = stream->native == TRI_NO_NATIVE || unread->capacity > 4 * PIECE_SIZE;
    if (is_spent && unread_size(unread) == 0) {
        free(unread->bytes);
        *unread = (TriUnread){0};
    }
    return 0;
}

int64_t tri_os_stream_read(int64_t handle, int64_t least, int64_t most, int64_t is_line) {
    tri_fetch_nothing();
    tri_lock_resources();
    for (int64_t idle_since = -1;;) {
        TriResource *stream = tri_find_resource(handle);
        int64_t outcome = stream == NULL ? TRI_CLOSED : try_to_read(stream, least, most, is_line);
        if (outcome > 0) {
            idle_since = -1;
        } else if (outcome != TRI_WOULD_BLOCK ||
                   (outcome = tri_await(stream, false, &idle_since)) < 0) {
            return tri_unlock_resources(outcome);
        }
    }
}

int64_t tri_forget_unread(TriResource *file) {
    size_t size = unread_size(&file->unread);
    if (size > 0 && lseek((int)file->native, -(off_t)size, SEEK_CUR) < 0) {
        return tri_outcome(-1);
    }
    file->unread.start = file->unread.end = file->unread.searched = 0;
    return 0;
}

// Gives how many bytes it has taken, or an error.
static int64_t try_to_write(TriResource *stream, const char *bytes, size_t size) {
    if (!stream->can_write) {
        return TRI_PERMISSION_DENIED;
    }
    if (size == 0) {
        return 0;
    }
    if (stream->kind == TRI_REGULAR_FILE) {
        int64_t outcome = tri_forget_unread(stream);
        outcome = outcome < 0 ? outcome : tri_buffer_write(stream, bytes, size);
        return outcome < 0 ? outcome : (int64_t)size;
    }
    tri_empty_write_buffer();
    size_t piece_size = size < PIECE_SIZE ? size : PIECE_SIZE;
    int64_t written;
    do {
        written = stream->driver->write(stream->native, bytes, piece_size);
    } while (written < 0 && errno == EINTR);
    return tri_outcome(written);
}

int64_t tri_os_stream_write(int64_t handle, const TriArray *bytes) {
    const char *rest = bytes->elements;
    size_t size = (size_t)bytes->length;
    int64_t idle_since = -1;
    int64_t outcome;
    tri_lock_resources();
    do {
        TriResource *stream = tri_find_resource(handle);
        outcome = stream == NULL ? TRI_CLOSED : try_to_write(stream, rest, size);
        if (outcome > 0) {
            rest += outcome;
            size -= (size_t)outcome;
            idle_since = -1;
        } else if (outcome == TRI_WOULD_BLOCK) {
            outcome = tri_await(stream, true, &idle_since);
        }
    } while (outcome >= 0 && size > 0);
    return tri_unlock_resources(outcome < 0 ? outcome : 0);
}

int64_t tri_os_stream_flush(int64_t handle) {
    tri_lock_resources();
    TriResource *stream = tri_find_resource(handle);
    return tri_unlock_resources(stream == NULL ? TRI_CLOSED : tri_settle(stream));
}

int64_t tri_os_stream_set_timeout(int64_t handle, int64_t nanoseconds) {
    tri_lock_resources();
    TriResource *stream = tri_find_resource(handle);
    if (stream == NULL) {
        return tri_unlock_resources(TRI_CLOSED);
    }
    stream->timeout = nanoseconds;
    return tri_unlock_resources(0);
}

int64_t tri_os_stream_close(int64_t handle) {
    tri_lock_resources();
    TriResource *stream = tri_find_resource(handle);
    if (stream == NULL) {
        return tri_unlock_resources(TRI_CLOSED);
    }
    int64_t written = tri_settle(stream);
    int64_t closed = tri_remove_resource(stream);
    return tri_unlock_resources(written < 0 ? written : closed);
}

#endif
