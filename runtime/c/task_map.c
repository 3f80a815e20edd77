// `par_map`, which prints and fails exactly as `map` would.
//
// The library cuts the array into parts, which threads take in order and copy straight from the
// caller's heap. The caller only waits, so that heap stands still. It takes over each part's output
// in order, and fails with the first part that fails.

#include "tasks.h"

#include <stdlib.h>

TRI_PER_THREAD int64_t tri_map_depth;

int64_t tri_task_map_end(void) { return --tri_map_depth; }

#if TRI_HAS_THREADS

// Enough that the threads end at nearly the same time, however uneven the elements are.
enum { PARTS_PER_THREAD = 128 };

typedef struct {
    TriOutput output;
    TriProgress progress;
    int exit_code;
} MapPart;

typedef struct {
    void *work;
    const TriArray *values;
    TriThread *caller;
    MapPart *parts;
    int64_t next_part;
    // No part from here on is taken: the number of parts, or less after a failure.
    int64_t end_of_parts;
    int64_t working_threads;
    TriParcel *results;
} Map;

static TRI_PER_THREAD Map *running_map;
static TRI_PER_THREAD MapPart *running_part;
static TRI_PER_THREAD TriParcel *uncollected_results;

int64_t tri_task_map_begin(int64_t length) {
    bool is_nested = tri_map_depth++ > 0;
    if (is_nested || length < 2 || tri_maps_in_order || tri_thread_limit() < 2) {
        return 0;
    }
    int64_t parts = tri_thread_limit() * PARTS_PER_THREAD;
    return length < parts ? length : parts;
}

static void work_on_map(void *argument) {
    Map *map = running_map = argument;
    tri_map_depth = 1;
    tri_call_closure(map->work);
    tri_map_depth = 0;

    TriParcel *results = tri_take_parcel();
    tri_lock_tasks();
    results->next = map->results;
    map->results = results;
    map->working_threads--;
    tri_wake_thread(map->caller);
}

TriArray *tri_task_map_take(int64_t type) {
    Map *map = running_map;
    tri_lock_tasks();
    if (running_part != NULL) {
        running_part->progress = TRI_DONE;
        // The caller is woken only if it has something to print.
        if (running_part->output.first != NULL || map->next_part >= map->end_of_parts) {
            tri_wake_thread(map->caller);
        }
    }
    int64_t index = map->next_part < map->end_of_parts ? map->next_part++ : -1;
    tri_unlock_tasks();

    if (index < 0) {
        running_part = NULL;
        tri_leave_task();
        tri_forget_copies();
        return tri_empty_array(type);
    }
    running_part = &map->parts[index];
    tri_output = &running_part->output;
    return tri_copy_element(map->values, index, type);
}

void tri_fail_part(int code) {
    running_part->progress = TRI_FAILED;
    running_part->exit_code = code;
    running_map->end_of_parts = 0;
    tri_wake_thread(running_map->caller);
}

static void await_part(MapPart *part) {
    while (part->progress == TRI_RUNNING) {
        tri_sleep_thread();
    }
    tri_adopt_output(&part->output);
    if (part->progress == TRI_FAILED) {
        tri_unlock_tasks();
        tri_end_as_other(part->exit_code);
    }
}

int64_t tri_task_map_run(void *work, TriArray *parts) {
    int64_t count = parts->length;
    Map map = {
        .work = work,
        .values = parts,
        .caller = tri_this_thread(),
        .parts = tri_shared_allocate((size_t)count * sizeof(MapPart)),
        .end_of_parts = count,
    };
    for (int64_t started = 0; started < count && started < tri_thread_limit(); started++) {
        TriThread *thread = tri_reserve_thread();
        tri_lock_tasks();
        map.working_threads++;
        tri_start_job(thread, work_on_map, &map);
        tri_unlock_tasks();
    }

    tri_lock_tasks();
    for (int64_t index = 0; index < count; index++) {
        await_part(&map.parts[index]);
    }
    while (map.working_threads > 0) {
        tri_sleep_thread();
    }
    tri_unlock_tasks();
    free(map.parts);
    uncollected_results = map.results;
    return 0;
}

int64_t tri_task_map_collect(void) {
    tri_parcel = uncollected_results;
    if (tri_parcel == NULL) {
        return 0;
    }
    uncollected_results = tri_parcel->next;
    return 1;
}

#else

int64_t tri_task_map_begin(int64_t length) {
    (void)length;
    tri_map_depth++;
    return 0;
}

// The library names the rest, and never calls them for an array that is not cut into parts.

int64_t tri_task_map_run(void *work, TriArray *parts) {
    (void)work, (void)parts;
    abort();
}

TriArray *tri_task_map_take(int64_t type) {
    (void)type;
    abort();
}

int64_t tri_task_map_collect(void) { abort(); }

int64_t tri_task_pack(TriArray *values, int64_t type) {
    (void)values, (void)type;
    abort();
}

TriArray *tri_task_unpack(int64_t type) {
    (void)type;
    abort();
}

#endif
