// Blocking, and the end of a program whose main task can never go on.
//
// A blocked task waits for exactly one other, so the waits from the main task on form a chain. If
// that chain reaches a failed task or runs in a circle, nothing can change it any more, and it is
// the same chain in every run. Its tasks' output is then written in its order, and the program
// ends.

#include "tasks.h"

enum { MAX_WAITS_SHOWN = 10 };

static uint64_t latest_search;

static TriTask *awaited_by(const TriTask *task) {
    const TriHandle *handle = task->wait.handle;
    return handle->task != NULL ? handle->task : tri_responsible_task(handle);
}

static void report_deadlock(int64_t length) {
    tri_report_text(length == 1 ? "panic: deadlock: no other task can end " : "panic: deadlock: ");
    const TriTask *task = &tri_main_task;
    for (int64_t step = 0; step < length && step < MAX_WAITS_SHOWN; step++) {
        tri_report_text(step == 0 ? "" : step == 1 ? " waits for " : ", which waits for ");
        tri_report_text(task->wait.operation);
        tri_report_site(task->wait.site);
        task = awaited_by(task);
    }
    tri_report_text("\n");
}

// The chain has `length` blocked tasks, and then `failed` unless it is a deadlock.
static _Noreturn void end_stuck_program(int64_t length, TriTask *failed) {
    tri_leave_task();
    TriTask *task = &tri_main_task;
    for (int64_t step = 0; step < length; step++) {
        tri_make_direct(&task->output);
        task = awaited_by(task);
    }
    if (failed == NULL) {
        report_deadlock(length);
        tri_end(TRI_EXIT_PANIC);
    }
    tri_make_direct(&failed->output);
    tri_end_as_other(failed->exit_code);
}

void tri_end_if_stuck(void) {
    uint64_t search = ++latest_search;
    int64_t length = 0;
    for (TriTask *task = &tri_main_task; task != NULL && task->search != search; length++) {
        if (task->progress == TRI_FAILED) {
            end_stuck_program(length, task);
        }
        if (task->wait.handle == NULL) {
            return;
        }
        task->search = search;
        task = awaited_by(task);
    }
    end_stuck_program(length, NULL);
}

int64_t tri_wait(TriWait wait) {
    TriTask *task = tri_running_task;
    task->wait = wait;
    // What a task prints while it is being joined comes next in any case, so it need not be held.
    if (task->output.is_direct) {
        for (TriHandle *awaited = wait.handle; awaited != NULL && awaited->task != NULL;
             awaited = awaited->task->wait.handle) {
            tri_make_direct(&awaited->task->output);
        }
    }
    tri_end_if_stuck();
    while (task->wait.handle != NULL) {
        tri_sleep_thread();
    }
    return task->wait_outcome;
}

void tri_wake(TriTask *task, int64_t outcome) {
    task->wait.handle = NULL;
    task->wait_outcome = outcome;
    tri_wake_thread(task->thread);
}
