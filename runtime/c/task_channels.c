// Channels, each with one sender and one receiver.
//
// What an operation gives never depends on which side came first. The nth `send` succeeds if the
// receiver, before it closes, takes at least n - capacity values.

#include "tasks.h"

#include <stdlib.h>

enum { SENDER, RECEIVER };

// What a send gives that finds no room in an abandoned channel.
enum { ABANDONED = 2 };

int64_t tri_task_channel(int64_t capacity) {
    if (tri_map_depth > 0) {
        return TRI_INSIDE_MAP;
    }
    TriChannel *channel = tri_shared_allocate(sizeof(TriChannel));
    channel->capacity = capacity;
    tri_lock_tasks();
    for (int side = SENDER; side <= RECEIVER; side++) {
        channel->ends[side].channel = channel;
        tri_move_handle(&channel->ends[side], &tri_running_task->ends);
    }
    int64_t id = channel->sender_id = tri_register_handles(channel->ends);
    tri_unlock_tasks();
    return id;
}

static bool is_closed(const TriChannel *channel, int side) {
    return channel->ends[side].holder == NULL;
}

static void unblock(TriTask **blocked, int64_t outcome) {
    if (*blocked != NULL) {
        tri_wake(*blocked, outcome);
        *blocked = NULL;
    }
}

// The ends in the parcels that a receiver leaves behind are added to `closing`.
static void close_end(TriHandle *end, TriHolder *closing) {
    TriChannel *channel = end->channel;
    tri_move_handle(end, NULL);
    if (end == &channel->ends[SENDER]) {
        unblock(&channel->blocked_receiver, 0);
    } else {
        unblock(&channel->blocked_sender, 0);
        while (channel->first != NULL) {
            TriParcel *parcel = channel->first;
            channel->first = parcel->next;
            tri_move_all_handles(&parcel->ends, closing);
            tri_free_parcel(parcel);
        }
    }
    if (is_closed(channel, SENDER) && is_closed(channel, RECEIVER)) {
        tri_unregister_handles(channel->sender_id);
        free(channel);
    }
}

void tri_close_all(TriHolder *ends) {
    while (ends->first != NULL) {
        close_end(ends->first, ends);
    }
}

static void deliver(TriParcel *parcel, TriTask *receiver) {
    tri_move_all_handles(&parcel->ends, &receiver->ends);
    receiver->parcel = parcel;
}

static int64_t send_parcel(TriHandle *end, TriSite site) {
    TriChannel *channel = end->channel;
    TriParcel *parcel = tri_take_parcel();
    parcel->ends.channel = channel;
    tri_hand_over(parcel, &parcel->ends, NULL);
    if (channel->blocked_receiver != NULL) {
        deliver(parcel, channel->blocked_receiver);
        unblock(&channel->blocked_receiver, 1);
        return 1;
    }

    bool has_room = ++channel->length <= channel->capacity;
    if (is_closed(channel, RECEIVER)) {
        tri_close_all(&parcel->ends);
        tri_free_parcel(parcel);
        return has_room;
    }
    *(channel->first == NULL ? &channel->first : &channel->last->next) = parcel;
    channel->last = parcel;
    if (!has_room) {
        channel->blocked_sender = tri_running_task;
        return tri_wait((TriWait){&channel->ends[RECEIVER], "`send`", site});
    }
    // Whoever waits for one of these ends now depends on another task.
    if (parcel->ends.first != NULL) {
        tri_end_if_stuck();
    }
    return 1;
}

static int64_t send_or_drop(TriHandle *end, TriSite site) {
    int64_t outcome = send_parcel(end, site);
    return outcome == 0 && end->channel->is_abandoned ? ABANDONED : outcome;
}

static int64_t receive_parcel(TriHandle *end, TriSite site) {
    TriChannel *channel = end->channel;
    TriParcel *parcel = channel->first;
    if (parcel != NULL) {
        channel->first = parcel->next;
        channel->length--;
        deliver(parcel, tri_running_task);
        unblock(&channel->blocked_sender, 1);
    } else if (is_closed(channel, SENDER)) {
        return 0;
    } else {
        channel->blocked_receiver = tri_running_task;
        if (tri_wait((TriWait){&channel->ends[SENDER], "`recv`", site}) == 0) {
            return 0;
        }
    }
    tri_parcel = tri_running_task->parcel;
    return 1;
}

static int64_t close_one(TriHandle *end, TriSite site) {
    (void)site;
    TriHolder closing = {0};
    close_end(end, &closing);
    tri_close_all(&closing);
    return 0;
}

static int64_t use_end(int64_t id, int64_t (*operation)(TriHandle *, TriSite), TriSite site) {
    if (tri_map_depth > 0) {
        return TRI_INSIDE_MAP;
    }
    tri_lock_tasks();
    TriHandle *end = tri_owned_handle(id);
    int64_t outcome = end != NULL ? operation(end, site) : TRI_NOT_OWNED;
    tri_unlock_tasks();
    return outcome;
}

int64_t tri_task_send(int64_t id, TriSite site) { return use_end(id, send_or_drop, site); }

int64_t tri_task_receive(int64_t id, TriSite site) { return use_end(id, receive_parcel, site); }

int64_t tri_task_close(int64_t id) { return use_end(id, close_one, 0); }

int64_t tri_task_scope_abandon(int64_t mark) {
    tri_lock_tasks();
    TriHandle *end = tri_first_since(&tri_running_task->ends, mark);
    for (; end != NULL; end = end->next) {
        end->channel->is_abandoned |= end == &end->channel->ends[RECEIVER];
    }
    tri_unlock_tasks();
    return 0;
}
