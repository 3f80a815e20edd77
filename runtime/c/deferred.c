// The dead blocks that a drop was too deep to destroy at once.

#include "internal.h"

#include <stdlib.h>

typedef struct {
    void *block;
    TriDestroy *destroy;
} Deferred;

TRI_PER_THREAD int64_t tri_deferred_count;

static TRI_PER_THREAD Deferred *deferred;
static TRI_PER_THREAD size_t capacity;

void tri_defer(void *block, TriDestroy *destroy) {
    if ((size_t)tri_deferred_count == capacity) {
        capacity = 2 * capacity + 64;
        deferred = realloc(deferred, capacity * sizeof(Deferred));
        if (deferred == NULL) {
            tri_panic_memory();
        }
    }
    deferred[tri_deferred_count++] = (Deferred){block, destroy};
}

void tri_destroy_deferred(int64_t budget) {
    while (tri_deferred_count > 0) {
        Deferred next = deferred[--tri_deferred_count];
        next.destroy(next.block, budget);
    }
}
