// What the files that make up tasks share.
//
// Each thread has a heap of its own, and no block is ever reached from two of them while either
// may change it. A value crosses in a *parcel*. All else here is guarded by one lock.

#ifndef TRI_TASKS_H
#define TRI_TASKS_H

#include "internal.h"
#include "task_hooks.h"

// Why an operation on a handle is refused. The library turns these into panics.
enum { TRI_INSIDE_MAP = -1, TRI_NOT_OWNED = -2 };

// The task_ intrinsics, which are documented with the others. A `type` is where the description of
// an array's type starts in the table that tri_task_start was given.

void tri_task_start(const TriArray *types);
int64_t tri_task_is_main(void);
int64_t tri_task_pack(TriArray *values, int64_t type);
TriArray *tri_task_unpack(int64_t type);
int64_t tri_task_spawn(void *start, TriSite site);
int64_t tri_task_join(int64_t id, TriSite site);
int64_t tri_task_channel(int64_t capacity);
int64_t tri_task_send(int64_t id, TriSite site);
int64_t tri_task_receive(int64_t id, TriSite site);
int64_t tri_task_close(int64_t id);
int64_t tri_task_map_begin(int64_t length);
int64_t tri_task_map_run(void *work, TriArray *parts);
TriArray *tri_task_map_take(int64_t type);
int64_t tri_task_map_collect(void);
int64_t tri_task_map_end(void);
int64_t tri_task_scope_begin(void);
int64_t tri_task_scope_has_tasks(int64_t mark);
int64_t tri_task_scope_abandon(int64_t mark);
int64_t tri_task_scope_end(int64_t mark);

// task_map.c
// How many calls of `par_map` this thread is inside.
extern TRI_PER_THREAD int64_t tri_map_depth;

#if TRI_HAS_THREADS

typedef struct TriTask TriTask;
typedef struct TriChannel TriChannel;
typedef struct TriHandle TriHandle;
typedef struct TriThread TriThread;

// A list of handles, and whose they are.
typedef struct {
    TriHandle *first;
    TriHandle *last;
    // The task that has them, or has returned them.
    TriTask *task;
    // Or else the channel through which they are being sent.
    TriChannel *channel;
} TriHolder;

// The right to join a task, or to use one end of a channel.
struct TriHandle {
    // Null once it is joined or closed.
    TriHolder *holder;
    TriHandle *previous;
    TriHandle *next;
    // What tri_handle_moves was once it had come to its holder.
    int64_t arrival;
    // It has one of these two.
    TriTask *task;
    TriChannel *channel;
};

// A copy of some values that is in no thread's heap.
typedef struct TriParcel {
    struct TriParcel *next;
    TriArray *values;
    struct TriParcelPage *pages;
    // Those of all the handles among the values, whoever owns them.
    int64_t *ids;
    size_t id_count;
    size_t id_capacity;
    // The arrays in it that are no copies, but have left their heap.
    struct TriMovedArray *moved;
    size_t moved_count;
    size_t moved_capacity;
    // The ends that travel with it.
    TriHolder ends;
} TriParcel;

// What a task has printed, until that may be written.
typedef struct {
    struct TriOutputPiece *first;
    struct TriOutputPiece *last;
    // Set once nothing can come before it any more. It is then written as it is printed.
    bool is_direct;
} TriOutput;

typedef enum { TRI_RUNNING, TRI_DONE, TRI_FAILED } TriProgress;

// What a blocked task is waiting in.
typedef struct {
    // It can go on only after the owner of this end, or this task, does something.
    TriHandle *handle;
    const char *operation;
    TriSite site;
} TriWait;

struct TriTask {
    TriHandle handle;
    int64_t handle_id;
    uint64_t id;
    uint64_t spawn_count;
    // Grows with each spawn in the program, so it orders the tasks that one task owns.
    uint64_t sequence;
    TriSite spawn_site;
    void *start;
    TriThread *thread;

    TriHolder ends;
    TriHolder children;
    // What it is given when it starts or is woken, and in the end its result.
    TriParcel *parcel;
    TriOutput output;

    TriProgress progress;
    int exit_code;
    TriWait wait;
    int64_t wait_outcome;
    // The latest search of the waits that came through it.
    uint64_t search;
};

struct TriChannel {
    // The sender, then the receiver.
    TriHandle ends[2];
    int64_t sender_id;
    int64_t capacity;
    // How many were sent and not received. That counts those that a closed receiver drops.
    int64_t length;
    TriParcel *first;
    TriParcel *last;
    TriTask *blocked_sender;
    TriTask *blocked_receiver;
    // Whether the function that had the receiver has failed.
    bool is_abandoned;
};

// Gives what malloc gave, unless that is null. The caller does not have the lock.
static inline void *tri_or_panic(void *memory) {
    if (memory == NULL) {
        tri_panic_memory();
    }
    return memory;
}

// tasks.c

extern TriTask tri_main_task;
// Null on a thread that works for a `par_map`.
extern TRI_PER_THREAD TriTask *tri_running_task;
// Ends the running task as another has ended, by a panic or by `exit`.
_Noreturn void tri_end_as_other(int code);

// task_threads.c

void tri_lock_tasks(void);
void tri_unlock_tasks(void);
// Zeroed memory for what the lock guards. Without any, the program ends at once.
void *tri_shared_allocate(size_t size);
void tri_start_threads(void);
int64_t tri_thread_limit(void);
TriThread *tri_this_thread(void);
// An idle thread, or a new one. The caller does not have the lock.
TriThread *tri_reserve_thread(void);
// Has each thread look for mistakes in its heap, when memory is being checked.
void tri_check_threads(void);
// Calls a `fn()`.
void tri_call_closure(void *closure);
// The rest need the lock. A job starts without it, and returns with it.
void tri_start_job(TriThread *thread, void (*job)(void *), void *argument);
// May return with no cause.
void tri_sleep_thread(void);
void tri_wake_thread(TriThread *thread);
_Noreturn void tri_stop_for_good(void);

// task_parcels.c

// The one that this thread is about to hand over, or has just been handed.
extern TRI_PER_THREAD TriParcel *tri_parcel;
TriParcel *tri_take_parcel(void);
void tri_free_parcel(TriParcel *parcel);
void *tri_parcel_block(TriParcel *parcel, size_t size);
void tri_note_handle(TriParcel *parcel, int64_t id);
// Moves an array whose elements hold no counts out of this thread's heap, if it is unshared and
// large.
bool tri_load_array(TriParcel *parcel, TriArray *array, int64_t element_size);
// Moves an array of a parcel into this thread's heap, if it is one that was loaded.
bool tri_unload_array(TriArray *array);
// Makes room for one more element in a list from malloc.
void *tri_with_room(void *list, size_t count, size_t *capacity, size_t element_size);

// task_copy.c

void tri_set_types(const TriArray *types);
// An array of one element of another thread's array, which nothing may change meanwhile. It shares
// blocks with the copies before it, back to the last call of tri_forget_copies.
TriArray *tri_copy_element(const TriArray *array, int64_t index, int64_t type);
void tri_forget_copies(void);
TriArray *tri_empty_array(int64_t type);

// task_handles.c, all under the lock

// How often any handle has come to a holder.
extern int64_t tri_handle_moves;
// The first of those that came to `holder` after `mark`, which are the last in its list.
TriHandle *tri_first_since(const TriHolder *holder, int64_t mark);
// Gives the id of `handles[0]`. That of `handles[1]`, if there is one, is one more.
int64_t tri_register_handles(TriHandle *handles);
void tri_unregister_handles(int64_t id);
// Null unless the running task owns it.
TriHandle *tri_owned_handle(int64_t id);
// With no `holder`, it is only taken from its present one.
void tri_move_handle(TriHandle *handle, TriHolder *holder);
void tri_move_all_handles(TriHolder *from, TriHolder *to);
// Hands on those in the parcel that the running task owns. Without `children`, it keeps its tasks.
void tri_hand_over(const TriParcel *parcel, TriHolder *ends, TriHolder *children);
// The task that alone can use or pass on an end. Null if none ever can.
TriTask *tri_responsible_task(const TriHandle *end);

// task_channels.c, under the lock

void tri_close_all(TriHolder *ends);

// task_output.c

// Null in the main task.
extern TRI_PER_THREAD TriOutput *tri_output;
// These need the lock.
// Writes what is held, and from now on what is printed.
void tri_make_direct(TriOutput *output);
// Prints what `output` holds as the running task's own.
void tri_adopt_output(TriOutput *output);

// task_waits.c, under the lock

// Blocks the running task, and gives the outcome that it is woken with.
int64_t tri_wait(TriWait wait);
void tri_wake(TriTask *task, int64_t outcome);
// Ends the program if the main task can never go on.
void tri_end_if_stuck(void);

// task_map.c, under the lock

// Records that the part of a `par_map` which this thread works on has failed.
void tri_fail_part(int code);

#endif

#endif
