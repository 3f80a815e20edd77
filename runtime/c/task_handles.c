// Who owns each task and each end of a channel.
//
// A Tri value holds only a handle's id, and may be copied and kept long after the handle is gone.
// So an id is a slot of a table together with a count of that slot's uses.
//
// A handle comes to a task, or leaves it, only through what that task itself does. Whether the
// running task owns one therefore never depends on timing.

#include "tasks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    // Null if the slot is free.
    TriHandle *handles;
    uint32_t generation;
    // One more than the index of the next free slot, or zero.
    uint32_t next_free;
} HandleSlot;

static HandleSlot *handle_slots;
static uint32_t handle_slot_count;
static uint32_t handle_slot_capacity;
static uint32_t first_free_handle_slot;

int64_t tri_handle_moves;

// An id has the generation in its upper half, then the slot, and in its lowest bit the side.
static uint32_t slot_of_id(int64_t id) { return (uint32_t)id >> 1; }

static uint32_t new_handle_slot(void) {
    if (handle_slot_count == handle_slot_capacity) {
        handle_slot_capacity = 2 * handle_slot_capacity + 64;
        HandleSlot *larger = tri_shared_allocate(handle_slot_capacity * sizeof(HandleSlot));
        if (handle_slots != NULL) {
            memcpy(larger, handle_slots, handle_slot_count * sizeof(HandleSlot));
            free(handle_slots);
        }
        handle_slots = larger;
    }
    return handle_slot_count++;
}

int64_t tri_register_handles(TriHandle *handles) {
    uint32_t index = first_free_handle_slot != 0 ? first_free_handle_slot - 1 : new_handle_slot();
    HandleSlot *slot = &handle_slots[index];
    first_free_handle_slot = slot->next_free;
    slot->handles = handles;
    slot->generation++;
    return (int64_t)slot->generation << 32 | (int64_t)index << 1;
}

void tri_unregister_handles(int64_t id) {
    HandleSlot *slot = &handle_slots[slot_of_id(id)];
    slot->handles = NULL;
    // A slot that has used up its generations is retired, so that no id comes twice.
    if (slot->generation < INT32_MAX) {
        slot->next_free = first_free_handle_slot;
        first_free_handle_slot = slot_of_id(id) + 1;
    }
}

TriHandle *tri_owned_handle(int64_t id) {
    if (slot_of_id(id) >= handle_slot_count) {
        return NULL;
    }
    const HandleSlot *slot = &handle_slots[slot_of_id(id)];
    if (slot->handles == NULL || slot->generation != id >> 32) {
        return NULL;
    }
    TriHandle *handle = &slot->handles[id & 1];
    const TriTask *task = tri_running_task;
    return handle->holder == &task->ends || handle->holder == &task->children ? handle : NULL;
}

void tri_move_handle(TriHandle *handle, TriHolder *holder) {
    TriHolder *former = handle->holder;
    if (former != NULL) {
        *(handle->previous != NULL ? &handle->previous->next : &former->first) = handle->next;
        *(handle->next != NULL ? &handle->next->previous : &former->last) = handle->previous;
    }
    handle->holder = holder;
    if (holder == NULL) {
        return;
    }
    handle->arrival = ++tri_handle_moves;
    // Tasks are kept in the order of their spawns, which is that of their joins.
    TriHandle *before = holder->last;
    while (handle->task != NULL && before != NULL &&
           before->task->sequence > handle->task->sequence) {
        before = before->previous;
    }
    handle->previous = before;
    handle->next = before != NULL ? before->next : holder->first;
    *(before != NULL ? &before->next : &holder->first) = handle;
    *(handle->next != NULL ? &handle->next->previous : &holder->last) = handle;
}

TriHandle *tri_first_since(const TriHolder *holder, int64_t mark) {
    TriHandle *first = NULL;
    for (TriHandle *it = holder->last; it != NULL && it->arrival > mark; it = it->previous) {
        first = it;
    }
    return first;
}

void tri_move_all_handles(TriHolder *from, TriHolder *to) {
    while (from->first != NULL) {
        tri_move_handle(from->first, to);
    }
}

void tri_hand_over(const TriParcel *parcel, TriHolder *ends, TriHolder *children) {
    for (size_t index = 0; index < parcel->id_count; index++) {
        TriHandle *handle = tri_owned_handle(parcel->ids[index]);
        TriHolder *holder = handle == NULL ? NULL : handle->task == NULL ? ends : children;
        if (holder != NULL) {
            tri_move_handle(handle, holder);
        }
    }
}

TriTask *tri_responsible_task(const TriHandle *end) {
    // A way that is longer than this goes in a circle, as when a receiver is sent to itself.
    for (uint32_t steps = 0; steps <= handle_slot_count; steps++) {
        const TriHolder *holder = end->holder;
        if (holder->task == NULL) {
            end = &holder->channel->ends[1];
        } else if (holder->task->progress == TRI_DONE) {
            end = &holder->task->handle;
        } else {
            return holder->task;
        }
    }
    return NULL;
}
