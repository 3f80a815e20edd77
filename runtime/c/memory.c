// The allocator: a free list for each small size, and malloc for the rest.
//
// Compiled code works on the lists itself, and calls in here when one is empty.

#include "internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    // Taken from malloc at a time, and never given back.
    CHUNK_SIZE = 256 * 1024 - 64,
    // Cut into blocks at a time, so that a page is touched only when it is about to be used.
    BATCH_SIZE = 4096,
};

TRI_PER_THREAD TriFreeList tri_free_lists[TRI_MAX_SMALL_BLOCK / 8 + 1];
int64_t tri_is_checking;

static TRI_PER_THREAD char *chunk;
static TRI_PER_THREAD size_t left_in_chunk;

static size_t possible(int64_t size) {
    if ((uint64_t)size > PTRDIFF_MAX / 2) {
        tri_panic_memory();
    }
    return (size_t)size;
}

static void *granted(void *memory) {
    if (memory == NULL) {
        tri_panic_memory();
    }
    return memory;
}

// Links new blocks in the order of their addresses, and gives the first.
static TriFreeBlock *new_batch(size_t size) {
    size_t used = BATCH_SIZE / size * size;
    if (left_in_chunk < used) {
        // The heap is growing, and what lies idle should not add to its peak.
        tri_free_kept();
        chunk = granted(malloc(CHUNK_SIZE));
        left_in_chunk = CHUNK_SIZE;
    }
    char *first = chunk;
    char *last = first + used - size;
    chunk += used;
    left_in_chunk -= used;
    for (char *block = first; block < last; block += size) {
        ((TriFreeBlock *)block)->next = (TriFreeBlock *)(block + size);
    }
    ((TriFreeBlock *)last)->next = NULL;
    return (TriFreeBlock *)first;
}

void *tri_allocate(int64_t size) {
    if (tri_is_checking) {
        return granted(tri_checked_allocate(possible(size)));
    }
    if (size > TRI_MAX_SMALL_BLOCK) {
        void *block = tri_take_kept(possible(size));
        return block != NULL ? block : granted(malloc((size_t)size));
    }
    TriFreeList *list = &tri_free_lists[(size_t)size / 8];
    TriFreeBlock *block = list->first != NULL ? list->first : new_batch((size_t)size);
    list->first = block->next;
    return block;
}

void tri_free(void *block, int64_t size) {
    if (tri_is_checking) {
        tri_checked_free(block, (size_t)size);
    } else if (size > TRI_MAX_SMALL_BLOCK) {
        tri_keep_or_free(block, (size_t)size);
    } else {
        TriFreeList *list = &tri_free_lists[(size_t)size / 8];
        ((TriFreeBlock *)block)->next = list->first;
        list->first = block;
    }
}

// Only makes a block larger.
void *tri_resize(void *block, int64_t old_size, int64_t new_size) {
    bool is_from_malloc = old_size > TRI_MAX_SMALL_BLOCK && !tri_is_checking;
    void *larger = is_from_malloc ? tri_take_kept(possible(new_size)) : tri_allocate(new_size);
    if (larger == NULL) {
        return granted(realloc(block, (size_t)new_size));
    }
    memcpy(larger, block, (size_t)old_size);
    tri_free(block, old_size);
    return larger;
}
