// The table of all that is open.
//
// A handle is a value that a program copies freely, also between tasks. So it holds a serial number
// beside its place in the table, and finds nothing once that place has been given to another.

#include "lock.h"
#include "system.h"

#include <stdlib.h>

void *tri_reallocate(void *memory, size_t size) {
    memory = realloc(memory, size);
    if (memory == NULL) {
        tri_panic_memory();
    }
    return memory;
}

#if TRI_HAS_FILES

enum { SLOT_BITS = 24, MAX_SLOTS = 1 << SLOT_BITS };

typedef struct {
    // Null in a free slot.
    TriResource *resource;
    size_t next_free;
} ResourceSlot;

static TriMutex resource_mutex = TRI_UNLOCKED;
static TRI_PER_THREAD bool holds_resource_mutex;

static ResourceSlot *resource_slots;
static size_t resource_slot_count;
// Equal to the count if no slot is free.
static size_t first_free_slot;
static int64_t latest_serial;

// Memory may run out under the lock, and the exit that follows takes it again.
void tri_lock_resources(void) {
    if (!holds_resource_mutex) {
        tri_mutex_lock(&resource_mutex);
        holds_resource_mutex = true;
    }
}

int64_t tri_unlock_resources(int64_t outcome) {
    holds_resource_mutex = false;
    tri_mutex_unlock(&resource_mutex);
    return outcome;
}

static void add_free_slots(void) {
    size_t count = resource_slot_count == 0 ? 8 : 2 * resource_slot_count;
    if (count > MAX_SLOTS) {
        tri_panic_memory();
    }
    resource_slots = tri_reallocate(resource_slots, count * sizeof(ResourceSlot));
    for (; resource_slot_count < count; resource_slot_count++) {
        resource_slots[resource_slot_count] = (ResourceSlot){NULL, resource_slot_count + 1};
    }
}

TriResource *tri_add_resource(TriResourceKind kind, const TriDriver *driver, intptr_t native) {
    if (first_free_slot == resource_slot_count) {
        add_free_slots();
    }
    TriResource *resource = tri_reallocate(NULL, sizeof(TriResource));
    *resource = (TriResource){
        .handle = ++latest_serial << SLOT_BITS | (int64_t)first_free_slot,
        .kind = kind,
        .driver = driver,
        .native = native,
        .can_read = true,
        .can_write = true,
    };
    ResourceSlot *slot = &resource_slots[first_free_slot];
    slot->resource = resource;
    first_free_slot = slot->next_free;
    return resource;
}

static size_t slot_of(int64_t handle) { return (size_t)(handle & (MAX_SLOTS - 1)); }

TriResource *tri_find_resource(int64_t handle) {
    size_t slot = slot_of(handle);
    TriResource *resource = slot < resource_slot_count ? resource_slots[slot].resource : NULL;
    return resource != NULL && resource->handle == handle ? resource : NULL;
}

int64_t tri_remove_resource(TriResource *resource) {
    int64_t outcome = 0;
    if (resource->native != TRI_NO_NATIVE) {
        outcome = tri_outcome(resource->driver->close(resource->native));
    }
    size_t slot = slot_of(resource->handle);
    resource_slots[slot] = (ResourceSlot){NULL, first_free_slot};
    first_free_slot = slot;
    free(resource->unread.bytes);
    free(resource->path);
    free(resource);
    return outcome;
}

TriResource *tri_next_resource(size_t *cursor) {
    while (*cursor < resource_slot_count) {
        TriResource *resource = resource_slots[(*cursor)++].resource;
        if (resource != NULL) {
            return resource;
        }
    }
    return NULL;
}

#endif
