// Child processes.

#include "system.h"

#if TRI_WITH_CHILDREN

// The flags of `os_process_spawn` start with a TriStdio for each stream.
enum { STDIO_BITS = 2, CLEARS_VARIABLES = 1 << (3 * STDIO_BITS) };

static TriList list_in(const TriArray *text) {
    return (TriList){text->elements, text->elements + text->length};
}

int64_t tri_os_process_spawn(const TriArray *words, const TriArray *changes, TriArray *folder,
                             int64_t flags) {
    TriCommand command = {
        .words = list_in(words),
        .changes = list_in(changes),
        .clears_variables = (flags & CLEARS_VARIABLES) != 0,
        .folder = tri_c_string(folder),
    };
    if (command.folder == NULL) {
        return TRI_INVALID_INPUT;
    }
    for (int stream = 0; stream < 3; stream++) {
        command.streams[stream] = (TriStdio)(flags >> (stream * STDIO_BITS) & 3);
    }

    // The child's output comes after all that has been printed.
    tri_flush_quietly();
    // The lock also keeps the child from inheriting what another task is just opening.
    tri_lock_resources();
    tri_empty_write_buffer();
    TriSpawned spawned;
    if (tri_system_spawn(&command, &spawned) < 0) {
        return tri_unlock_resources(tri_outcome(-1));
    }

    // The handle of each stream, then the child's own, and its id.
    int64_t handles[5] = {[4] = spawned.id};
    for (int stream = 0; stream < 3; stream++) {
        if (command.streams[stream] == TRI_PIPED) {
            TriResource *end = tri_add_resource(TRI_PIPE, &tri_pipe_driver, spawned.pipes[stream]);
            end->can_write = stream == TRI_STDIN;
            end->can_read = stream != TRI_STDIN;
            handles[stream] = end->handle;
        }
    }
    handles[3] = tri_add_resource(TRI_CHILD, &tri_child_driver, spawned.process)->handle;
    for (int index = 0; index < 4; index++) {
        TriResource *resource = tri_find_resource(handles[index]);
        if (resource != NULL) {
            resource->outputs[0] = handles[TRI_STDOUT];
            resource->outputs[1] = handles[TRI_STDERR];
        }
    }
    tri_unlock_resources(0);
    tri_fetch_words(handles, 5);
    return 0;
}

static int64_t try_to_reap(TriResource *child) {
    if (child->native != TRI_NO_NATIVE) {
        int64_t status = tri_outcome(tri_system_reap(child->native));
        if (status < 0) {
            return status;
        }
        child->status = status;
        child->native = TRI_NO_NATIVE;
    }
    return child->status;
}

int64_t tri_os_process_wait(int64_t handle, int64_t blocks) {
    tri_lock_resources();
    tri_empty_write_buffer();
    for (int64_t idle_since = -1;;) {
        TriResource *child = tri_find_resource(handle);
        int64_t outcome = child == NULL ? TRI_CLOSED : try_to_reap(child);
        if (outcome != TRI_WOULD_BLOCK) {
            return tri_unlock_resources(outcome);
        }
        if (!blocks) {
            // A program that only ever asks must not leave its child stuck either.
            tri_read_outputs(child);
            return tri_unlock_resources(TRI_TIMED_OUT);
        }
        tri_await(child, false, &idle_since);
    }
}

// Once a child has been reaped, its id may be another process's.
int64_t tri_os_process_kill(int64_t handle) {
    tri_lock_resources();
    tri_empty_write_buffer();
    TriResource *child = tri_find_resource(handle);
    if (child == NULL) {
        return tri_unlock_resources(TRI_CLOSED);
    }
    bool has_ended = try_to_reap(child) >= 0;
    return tri_unlock_resources(has_ended ? 0 : tri_outcome(tri_system_kill(child->native)));
}

#endif
