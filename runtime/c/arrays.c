// Making, growing, copying and freeing the blocks of arrays.

#include "internal.h"

#include <string.h>

enum { MIN_ELEMENTS = 4, MIN_TEXT_BLOCK = 64 };

// An element takes at most 2^20 bytes, so below this capacity a size cannot overflow.
static const int64_t MAX_CAPACITY = INT64_C(1) << 42;

static int64_t block_size(int64_t capacity, int64_t element_size) {
    int64_t room_for_nul = element_size == 1;
    int64_t size = (int64_t)sizeof(TriArray) + capacity * element_size + room_for_nul;
    return (size + 7) & ~INT64_C(7);
}

// Elements of no size need no room, and bytes may as well fill the block.
static int64_t usable(int64_t capacity, int64_t element_size) {
    if (element_size == 0) {
        return INT64_MAX;
    }
    if (capacity > MAX_CAPACITY) {
        tri_panic_memory();
    }
    return element_size == 1 ? capacity | 7 : capacity;
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

// The least room for an array that grows.
static int64_t next_capacity(const TriArray *array, bool is_unique, int64_t element_size) {
    int64_t doubled = is_unique ? 2 * array->capacity : 0;
    int64_t overhead = (int64_t)sizeof(TriArray) + 1;
    if (element_size > 1) {
        return larger(doubled, MIN_ELEMENTS);
    }
    // Text that starts empty is often a slice, and never grows again. Other text comes in many
    // small pieces, so its whole block doubles.
    return array->length == 0 ? 0 : larger(doubled + overhead, MIN_TEXT_BLOCK - overhead);
}

TriArray *tri_array_new(int64_t capacity, int64_t element_size) {
    capacity = usable(capacity, element_size);
    TriArray *array = tri_allocate(block_size(capacity, element_size));
    array->count = 1;
    array->length = 0;
    array->capacity = capacity;
    return array;
}

TriArray *tri_array_reserve(TriArray *array, int64_t extra, int64_t element_size,
                            TriRetainElements *retain) {
    if (extra > INT64_MAX - array->length) {
        tri_panic_memory();
    }
    int64_t capacity = array->length + extra;
    bool is_unique = array->count == 1;
    if (extra > 0) {
        capacity = larger(capacity, next_capacity(array, is_unique, element_size));
    }

    if (is_unique) {
        capacity = usable(capacity, element_size);
        int64_t old_size = block_size(array->capacity, element_size);
        array = tri_resize(array, old_size, block_size(capacity, element_size));
        array->capacity = capacity;
        return array;
    }

    TriArray *copy = tri_array_new(capacity, element_size);
    copy->length = array->length;
    memcpy(copy->elements, array->elements, (size_t)(array->length * element_size));
    if (retain != NULL) {
        retain(copy);
    }
    if (array->count != 0) {
        array->count--;
    }
    return copy;
}

void tri_array_free(TriArray *array, int64_t element_size) {
    tri_free(array, block_size(array->capacity, element_size));
}
