// Tasks: how they start, end and are joined. Only a program that has tasks is built with this.

#include "task_hooks.h"

#ifdef TRI_TASKS

#include "tasks.h"

#include "task_map.c"

#include <stdlib.h>

#if TRI_HAS_THREADS

#include "task_channels.c"
#include "task_copy.c"
#include "task_handles.c"
#include "task_output.c"
#include "task_parcels.c"
#include "task_threads.c"
#include "task_waits.c"

TriTask tri_main_task;
TRI_PER_THREAD TriTask *tri_running_task;

static uint64_t spawned_tasks;

void tri_task_start(const TriArray *types) {
    tri_set_types(types);
    tri_start_threads();
    tri_main_task.ends.task = tri_main_task.children.task = &tri_main_task;
    tri_main_task.thread = tri_this_thread();
    tri_main_task.output.is_direct = true;
    tri_running_task = &tri_main_task;
}

int64_t tri_task_is_main(void) { return tri_running_task == &tri_main_task && tri_map_depth == 0; }

uint64_t tri_task_id(void) { return tri_running_task != NULL ? tri_running_task->id : 0; }

// Waits for a task that the running one owns, takes over its output, and gives its result.
static TriParcel *join_task(TriTask *task, const char *operation, TriSite site) {
    if (task->progress != TRI_DONE) {
        tri_wait((TriWait){&task->handle, operation, site});
    }
    tri_adopt_output(&task->output);
    TriParcel *result = task->parcel;
    tri_move_handle(&task->handle, NULL);
    tri_unregister_handles(task->handle_id);
    tri_move_all_handles(&result->ends, &tri_running_task->ends);
    free(task);
    return result;
}

static void close_ends_since(TriTask *task, int64_t mark) {
    TriHolder closing = {0};
    while (task->ends.last != NULL && task->ends.last->arrival > mark) {
        tri_move_handle(task->ends.last, &closing);
    }
    tri_close_all(&closing);
}

// Gives up the handles that came to the task after `mark`. The ends are closed first, so that a
// task which reads from one comes to its end too.
static void end_scope(TriTask *task, int64_t mark) {
    close_ends_since(task, mark);
    TriHandle *next = tri_first_since(&task->children, mark);
    while (next != NULL) {
        TriTask *child = next->task;
        next = next->next;
        tri_free_parcel(join_task(child, "the join of `spawn`", child->spawn_site));
        close_ends_since(task, mark);
    }
}

int64_t tri_task_scope_begin(void) {
    tri_lock_tasks();
    int64_t mark = tri_handle_moves;
    tri_unlock_tasks();
    return mark;
}

int64_t tri_task_scope_has_tasks(int64_t mark) {
    tri_lock_tasks();
    bool has_tasks =
        tri_running_task != NULL && tri_first_since(&tri_running_task->children, mark) != NULL;
    tri_unlock_tasks();
    return has_tasks;
}

int64_t tri_task_scope_end(int64_t mark) {
    TriParcel *leaving = tri_take_parcel();
    tri_lock_tasks();
    if (leaving->id_count == 0) {
        end_scope(tri_running_task, mark);
    }
    tri_free_parcel(leaving);
    tri_unlock_tasks();
    return 0;
}

static void run_task(void *argument) {
    TriTask *task = argument;
    tri_running_task = task;
    tri_output = &task->output;
    tri_parcel = task->parcel;
    tri_call_closure(task->start);

    TriParcel *result = tri_take_parcel();
    tri_lock_tasks();
    result->ends.task = task;
    tri_hand_over(result, &result->ends, NULL);
    end_scope(task, 0);
    task->parcel = result;
    task->progress = TRI_DONE;
    TriTask *owner = task->handle.holder->task;
    if (owner->wait.handle == &task->handle) {
        tri_wake(owner, 0);
    }
    tri_running_task = NULL;
    tri_leave_task();
    tri_end_if_stuck();
}

int64_t tri_task_spawn(void *start, TriSite site) {
    if (tri_map_depth > 0) {
        return TRI_INSIDE_MAP;
    }
    TriTask *parent = tri_running_task;
    TriThread *thread = tri_reserve_thread();
    TriTask *task = tri_shared_allocate(sizeof(TriTask));
    task->id = (parent->id ^ ++parent->spawn_count) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    task->handle.task = task->ends.task = task->children.task = task;
    task->spawn_site = site;
    task->start = start;
    task->thread = thread;
    task->parcel = tri_take_parcel();

    tri_lock_tasks();
    task->sequence = ++spawned_tasks;
    int64_t id = task->handle_id = tri_register_handles(&task->handle);
    tri_hand_over(task->parcel, &task->ends, &task->children);
    tri_move_handle(&task->handle, &parent->children);
    tri_start_job(thread, run_task, task);
    tri_unlock_tasks();
    return id;
}

int64_t tri_task_join(int64_t id, TriSite site) {
    if (tri_map_depth > 0) {
        return TRI_INSIDE_MAP;
    }
    tri_lock_tasks();
    TriHandle *handle = tri_owned_handle(id);
    if (handle != NULL) {
        tri_parcel = join_task(handle->task, "`join`", site);
    }
    tri_unlock_tasks();
    return handle != NULL ? 0 : TRI_NOT_OWNED;
}

void tri_fail_task(int code) {
    if (tri_output == NULL) {
        return;
    }
    tri_lock_tasks();
    if (tri_running_task == NULL) {
        tri_fail_part(code);
    } else {
        tri_running_task->progress = TRI_FAILED;
        tri_running_task->exit_code = code;
        tri_end_if_stuck();
    }
    tri_stop_for_good();
}

void tri_end_as_other(int code) {
    if (code == TRI_EXIT_PANIC) {
        tri_flush_quietly();
        tri_end(code);
    }
    tri_exit(code);
}

void tri_finish_tasks(void) {
    tri_lock_tasks();
    end_scope(&tri_main_task, 0);
    tri_unlock_tasks();
    if (tri_is_checking) {
        tri_check_threads();
    }
}

#else

void tri_task_start(const TriArray *types) { (void)types; }

int64_t tri_task_is_main(void) { return tri_map_depth == 0; }

int64_t tri_task_scope_begin(void) { return 0; }

int64_t tri_task_scope_has_tasks(int64_t mark) {
    (void)mark;
    return 0;
}

int64_t tri_task_scope_abandon(int64_t mark) {
    (void)mark;
    return 0;
}

int64_t tri_task_scope_end(int64_t mark) {
    (void)mark;
    return 0;
}

#endif

#endif
