// A hash table from the address of a shared block to its copy.

#include "tasks.h"

#include <stdlib.h>

typedef struct {
    // Null in an entry that is not in use.
    const void *address;
    void *copy;
    // For an array that has slices: the sum of the lengths of those that were copied, and the size
    // of an element once the array itself has been.
    int64_t sliced;
    int64_t element_size;
} TriMemoEntry;

typedef struct {
    TriMemoEntry *entries;
    size_t count;
    // Zero or a power of two.
    size_t capacity;
} TriMemo;

static TriMemoEntry *tri_memo_slot(const TriMemo *memo, const void *address) {
    size_t index = (size_t)((uint64_t)(uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        TriMemoEntry *entry = &memo->entries[index & (memo->capacity - 1)];
        if (entry->address == address || entry->address == NULL) {
            return entry;
        }
    }
}

static void tri_memo_grow(TriMemo *memo) {
    TriMemo old = *memo;
    memo->capacity = old.capacity == 0 ? 8 : 2 * old.capacity;
    memo->entries = tri_or_panic(calloc(memo->capacity, sizeof(TriMemoEntry)));
    for (size_t index = 0; index < old.capacity; index++) {
        if (old.entries[index].address != NULL) {
            *tri_memo_slot(memo, old.entries[index].address) = old.entries[index];
        }
    }
    free(old.entries);
}

// Adds an empty entry if there is none. It stays where it is until the next call.
static TriMemoEntry *tri_memo_entry(TriMemo *memo, const void *address) {
    if (4 * memo->count >= 3 * memo->capacity) {
        tri_memo_grow(memo);
    }
    TriMemoEntry *entry = tri_memo_slot(memo, address);
    if (entry->address == NULL) {
        entry->address = address;
        memo->count++;
    }
    return entry;
}

static void tri_memo_clear(TriMemo *memo) {
    free(memo->entries);
    *memo = (TriMemo){0};
}
