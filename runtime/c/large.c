// Blocks that are too large for the free lists come from malloc.
//
// musl's malloc maps and unmaps each big one, so a loop that makes a big temporary would spend its
// time on page faults. Some of those that were freed are therefore kept for the next request.

#include "bits.h"
#include "internal.h"

#include <stdlib.h>

enum { LOG_MIN_KEPT = 15, LOG_KEPT_BYTES = 25 };

typedef struct Kept {
    struct Kept *next;
    size_t size;
} Kept;

// One list for each power of two.
static TRI_PER_THREAD Kept *kept[LOG_KEPT_BYTES];
static TRI_PER_THREAD size_t kept_bytes;

// Null for a size that is never kept.
static Kept **list_for(size_t size) {
    int log = 63 - (int)tri_leading_zeros(size);
    return log >= LOG_MIN_KEPT && log < LOG_KEPT_BYTES ? &kept[log] : NULL;
}

static Kept *pop(Kept **list) {
    Kept *block = *list;
    *list = block->next;
    kept_bytes -= block->size;
    return block;
}

void *tri_take_kept(size_t size) {
    Kept **list = list_for(size);
    if (list == NULL || *list == NULL) {
        return NULL;
    }
    Kept *block = pop(list);
    if (block->size >= size) {
        return block;
    }
    // The block that is allocated instead will take its place.
    free(block);
    return NULL;
}

void tri_keep_or_free(void *block, size_t size) {
    Kept **list = list_for(size);
    if (list == NULL || kept_bytes + size > (size_t)1 << LOG_KEPT_BYTES) {
        free(block);
        return;
    }
    *(Kept *)block = (Kept){.next = *list, .size = size};
    *list = block;
    kept_bytes += size;
}

void tri_free_kept(void) {
    for (Kept **list = kept; kept_bytes > 0; list++) {
        while (*list != NULL) {
            free(pop(list));
        }
    }
}
