// What the rest of the runtime knows of tasks. In a program without them, it all folds away.

#ifndef TRI_TASK_HOOKS_H
#define TRI_TASK_HOOKS_H

#include "machine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// start.c
// Keeps `par_map` on the thread that calls it.
extern bool tri_maps_in_order;
// How much of a stack must lie below tri_stack_limit.
size_t tri_room_below_limit(void);
// Ends the running task with `code`, and with it the program if that task is the main one.
_Noreturn void tri_end(int code);

// checking.c
// With 1, counts a block that has come into this thread's heap, and with -1 one that has left it.
void tri_count_moved_block(int change);

// output.c
// Writes output that was held, whichever task is running.
void tri_write_held(int file, const char *bytes, size_t size);
// Flushes stdout, whichever task is running.
void tri_flush_held(void);

#if defined(TRI_TASKS) && TRI_HAS_THREADS

// Names the running task by the same number in every run. That of the main task is 0.
uint64_t tri_task_id(void);
// Whether the running task's output is being held until its join.
bool tri_is_output_held(void);
// Adds to the held output, if it is being held.
bool tri_hold_output(int file, const char *bytes, size_t size);
// Lets this thread write at once, and end the whole program.
void tri_leave_task(void);
// Returns only in the main task. Any other stops for good, and the program ends with `code` once
// the main task waits for it.
void tri_fail_task(int code);
// Closes the ends that the main task still has, and joins its tasks.
void tri_finish_tasks(void);

#else

#define tri_task_id() UINT64_C(0)
#define tri_is_output_held() false
#define tri_hold_output(file, bytes, size) false
#define tri_leave_task() ((void)0)
#define tri_fail_task(code) ((void)0)
#define tri_finish_tasks() ((void)0)

#endif

#endif
