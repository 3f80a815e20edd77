// Making, growing, slicing and freeing the blocks of arrays.
//
// A long slice has no elements of its own, but shows a part of another array, its *whole*. The
// whole and its slices are then *linked*: their counts are negative, so that compiled code neither
// changes them in place nor releases them by itself, and comes here instead.
//
// Sharing only puts off the copy that a slice would otherwise be, and so never costs more than
// that:
//
// - When the one holder of a whole changes it, either the whole or all its slices are copied,
//   whichever is less work.
// - When only slices keep a whole alive, and they show a small part of it, they get copies and the
//   whole is freed.
// - When the last slice of such a whole is changed, it takes over the whole's block.

#include "internal.h"

#include <string.h>

enum {
    MIN_ELEMENTS = 4,
    MIN_TEXT_BLOCK = 64,
    // A slice of up to this many bytes is cheaper to copy than to link.
    MAX_COPIED_SLICE = 256,
    // Slices keep a whole alive only if it is at most this many times their size.
    MAX_WASTE = 4,
};

// An element takes at most 2^20 bytes, so below this capacity a size cannot overflow.
static const int64_t MAX_CAPACITY = INT64_C(1) << 42;

// Is added to the count of a linked array.
static const int64_t LINKED = INT64_MIN;

typedef struct Slice {
    TriArray array;
    struct Slice *previous;
    struct Slice *next;
} Slice;

struct TriSharing {
    TriArray *whole;
    Slice *slices;
    // The whole's own, whose place in its header this record has taken.
    int64_t capacity;
    // The sum of the slices' lengths.
    int64_t shown;
};

// What the runtime must know of the elements of an array.
typedef struct {
    int64_t size;
    TriRecount *recount;
} Kind;

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static int64_t padded(int64_t size) { return (size + 7) & ~INT64_C(7); }

// How far into its block an array's first element is.
static int64_t start_of(const TriArray *array) { return array->elements - (const char *)array; }

static int64_t block_size(int64_t start, int64_t capacity, int64_t element_size) {
    int64_t room_for_nul = element_size == 1;
    return padded(start + capacity * element_size + room_for_nul);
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

// The least room for an array that grows, and that has outgrown `full` elements.
static int64_t next_capacity(const TriArray *array, int64_t full, int64_t element_size) {
    int64_t overhead = (int64_t)sizeof(TriArray) + 1;
    if (element_size > 1) {
        return larger(2 * full, MIN_ELEMENTS);
    }
    // Text that starts empty often never grows again. Other text comes in many small pieces, so
    // its whole block doubles.
    return array->length == 0 ? 0 : larger(2 * full + overhead, MIN_TEXT_BLOCK - overhead);
}

static inline TriArray *new_array(int64_t capacity, int64_t element_size) {
    capacity = usable(capacity, element_size);
    TriArray *array = tri_allocate(block_size(sizeof(TriArray), capacity, element_size));
    array->count = 1;
    array->length = 0;
    array->capacity = capacity;
    array->elements = (char *)(array + 1);
    return array;
}

TriArray *tri_array_new(int64_t capacity, int64_t element_size) {
    return new_array(capacity, element_size);
}

static inline void free_block(TriArray *array, int64_t element_size) {
    tri_free(array, block_size(start_of(array), array->capacity, element_size));
}

static void recount(TriArray *array, int64_t from, int64_t to, int64_t change, Kind kind) {
    if (kind.recount != NULL) {
        kind.recount(array, from, to, change);
    }
}

// Destroys an array that nothing holds, if there is one.
static void destroy(TriArray *array, Kind kind) {
    if (array != NULL) {
        recount(array, 0, array->length, -1, kind);
        free_block(array, kind.size);
    }
}

static inline TriArray *copy_of(const char *first, int64_t length, int64_t capacity, Kind kind) {
    TriArray *copy = new_array(capacity, kind.size);
    copy->length = length;
    if (length > 0) {
        memcpy(copy->elements, first, (size_t)(length * kind.size));
        recount(copy, 0, length, 1, kind);
    }
    return copy;
}

// Fills the places of `array` from `at` on, which hold nothing, with the elements of `source`.
static void copy_into(TriArray *array, int64_t at, const TriArray *source, Kind kind) {
    if (source->length > 0) {
        memcpy(array->elements + at * kind.size, source->elements,
               (size_t)(source->length * kind.size));
        recount(array, at, at + source->length, 1, kind);
    }
}

// Linking

static int64_t holders_of(const TriArray *linked) { return linked->count - LINKED; }

static bool is_slice(const TriArray *array) {
    return array->count < 0 && (array->sharing == NULL || array->sharing->whole != array);
}

const TriArray *tri_array_whole(const TriArray *array) {
    return is_slice(array) && array->sharing != NULL ? array->sharing->whole : NULL;
}

static TriSharing *start_sharing(TriArray *whole) {
    TriSharing *sharing = tri_allocate(padded(sizeof(TriSharing)));
    *sharing = (TriSharing){.whole = whole, .capacity = whole->capacity};
    whole->count += LINKED;
    whole->sharing = sharing;
    return sharing;
}

// Gives the whole, which is a plain array again. Its count is zero if nothing holds it.
static TriArray *end_sharing(TriSharing *sharing) {
    TriArray *whole = sharing->whole;
    whole->count = holders_of(whole);
    whole->capacity = sharing->capacity;
    tri_free(sharing, padded(sizeof(TriSharing)));
    return whole;
}

static void join(Slice *slice, TriSharing *sharing) {
    slice->array.sharing = sharing;
    slice->previous = NULL;
    slice->next = sharing->slices;
    if (slice->next != NULL) {
        slice->next->previous = slice;
    }
    sharing->slices = slice;
    sharing->shown += slice->array.length;
}

static void leave(Slice *slice) {
    TriSharing *sharing = slice->array.sharing;
    if (sharing == NULL) {
        return;
    }
    *(slice->previous != NULL ? &slice->previous->next : &sharing->slices) = slice->next;
    if (slice->next != NULL) {
        slice->next->previous = slice->previous;
    }
    sharing->shown -= slice->array.length;
}

// A slice's holders know it by its address. So it stays a slice, of a copy that only it shows.
static void detach(Slice *slice, Kind kind) {
    int64_t length = slice->array.length;
    TriArray *copy = copy_of(slice->array.elements, length, length, kind);
    copy->count = 0;
    leave(slice);
    slice->array.elements = copy->elements;
    join(slice, start_sharing(copy));
}

static void detach_all(TriSharing *sharing, Kind kind) {
    while (sharing->slices != NULL) {
        detach(sharing->slices, kind);
    }
}

// Follows the loss of a slice or of a holder. Gives the whole if it must be destroyed, else null.
static TriArray *settle(TriSharing *sharing, Kind kind) {
    if (sharing == NULL) {
        return NULL;
    }
    const TriArray *whole = sharing->whole;
    bool is_held = holders_of(whole) > 0;
    int64_t size = block_size(start_of(whole), sharing->capacity, kind.size);
    if (!is_held && sharing->shown < size / kind.size / MAX_WASTE) {
        detach_all(sharing, kind);
    }
    if (sharing->slices != NULL) {
        return NULL;
    }
    TriArray *plain = end_sharing(sharing);
    return is_held ? NULL : plain;
}

TriArray *tri_release_linked(TriArray *array, int64_t element_size, TriRecount *recount) {
    array->count--;
    if (holders_of(array) > 0) {
        return NULL;
    }
    TriSharing *sharing = array->sharing;
    if (is_slice(array)) {
        leave((Slice *)array);
        tri_free(array, padded(sizeof(Slice)));
    }
    return settle(sharing, (Kind){element_size, recount});
}

// Makes the block of a whole that nothing else needs the slice's own.
static TriArray *take_over(Slice *slice, Kind kind) {
    TriArray *whole = end_sharing(slice->array.sharing);
    int64_t from = (slice->array.elements - whole->elements) / kind.size;
    recount(whole, 0, from, -1, kind);
    recount(whole, from + slice->array.length, whole->length, -1, kind);
    whole->count = 1;
    whole->length = slice->array.length;
    whole->capacity -= from;
    whole->elements = slice->array.elements;
    tri_free(slice, padded(sizeof(Slice)));
    return whole;
}

// Gives an equal array that is unshared, if that is less work than a copy. Else gives the array.
static TriArray *unlinked(TriArray *array, Kind kind) {
    TriSharing *sharing = array->sharing;
    if (holders_of(array) > 1 || sharing == NULL) {
        return array;
    }
    if (is_slice(array)) {
        bool is_alone = holders_of(sharing->whole) == 0 && sharing->shown == array->length;
        return is_alone ? take_over((Slice *)array, kind) : array;
    }
    if (sharing->shown > array->length) {
        return array;
    }
    detach_all(sharing, kind);
    return end_sharing(sharing);
}

TriArray *tri_array_slice(TriArray *array, int64_t from, int64_t to, int64_t element_size,
                          TriRecount *recount) {
    int64_t length = to - from;
    if (length == array->length) {
        if (array->count != 0) {
            array->count++;
        }
        return array;
    }
    char *first = array->elements + from * element_size;
    if (length * element_size <= MAX_COPIED_SLICE) {
        return copy_of(first, length, length, (Kind){element_size, recount});
    }
    Slice *slice = tri_allocate(padded(sizeof(Slice)));
    slice->array.count = LINKED + 1;
    slice->array.length = length;
    slice->array.capacity = 0;
    slice->array.sharing = NULL;
    slice->array.elements = first;
    if (array->count > 0) {
        join(slice, start_sharing(array));
    } else if (array->count < 0 && array->sharing != NULL) {
        join(slice, array->sharing);
    }
    return &slice->array;
}

// Growing and freeing

// Of an unshared array.
static TriArray *grow(TriArray *array, int64_t needed, int64_t element_size) {
    int64_t start = start_of(array);
    if (start > (int64_t)sizeof(TriArray)) {
        // A new block leaves behind the room before the first element.
        int64_t capacity = larger(needed, next_capacity(array, array->length, element_size));
        TriArray *moved =
            copy_of(array->elements, array->length, capacity, (Kind){element_size, NULL});
        free_block(array, element_size);
        return moved;
    }
    int64_t capacity = larger(needed, next_capacity(array, array->capacity, element_size));
    capacity = usable(capacity, element_size);
    int64_t old_size = block_size(start, array->capacity, element_size);
    array = tri_resize(array, old_size, block_size(start, capacity, element_size));
    array->capacity = capacity;
    array->elements = (char *)(array + 1);
    return array;
}

// Takes one count of an array that is not unshared.
static inline void release_shared(TriArray *array, Kind kind) {
    if (array->count > 0) {
        array->count--;
    } else if (array->count < 0) {
        destroy(tri_release_linked(array, kind.size, kind.recount), kind);
    }
}

TriArray *tri_array_reserve(TriArray *array, int64_t extra, int64_t element_size,
                            TriRecount *recount) {
    if (extra > INT64_MAX - array->length) {
        tri_panic_memory();
    }
    Kind kind = {element_size, recount};
    int64_t needed = array->length + extra;
    if (array->count < 0) {
        array = unlinked(array, kind);
    }
    if (array->count == 1) {
        return needed > array->capacity ? grow(array, needed, element_size) : array;
    }

    int64_t capacity = extra > 0 ? larger(needed, next_capacity(array, 0, element_size)) : needed;
    TriArray *copy = copy_of(array->elements, array->length, capacity, kind);
    release_shared(array, kind);
    return copy;
}

// Moves an unshared array to a block with room for `extra` elements and more at each end. Both ends
// get room, since `grow` gives up that in front: otherwise each end could undo the other's work.
static TriArray *with_room_in_front(TriArray *array, int64_t extra, int64_t element_size) {
    int64_t room = extra + array->length / 2;
    TriArray *moved = new_array(array->length + 2 * room, element_size);
    moved->elements += room * element_size;
    moved->capacity -= room;
    moved->length = array->length;
    memcpy(moved->elements, array->elements, (size_t)(array->length * element_size));
    free_block(array, element_size);
    return moved;
}

// Makes an unshared array start `extra` elements earlier, or later if that is negative. Its end
// stays where it is, so the caller must set the length.
static TriArray *move_start(TriArray *array, int64_t extra, int64_t element_size) {
    if (extra * element_size > start_of(array) - (int64_t)sizeof(TriArray)) {
        array = with_room_in_front(array, extra, element_size);
    }
    array->elements -= extra * element_size;
    array->capacity += extra;
    return array;
}

// Moves whichever side has fewer elements, so a change near either end takes little time.
TriArray *tri_array_shift(TriArray *array, int64_t from, int64_t to, int64_t element_size) {
    int64_t before = from < to ? from : to;
    int64_t after = array->length - from;
    if (after <= before) {
        memmove(array->elements + to * element_size, array->elements + from * element_size,
                (size_t)(after * element_size));
        return array;
    }
    int64_t extra = to - from;
    array = move_start(array, extra, element_size);
    memmove(array->elements, array->elements + extra * element_size,
            (size_t)(before * element_size));
    return array;
}

TriArray *tri_array_prepend(TriArray *array, const TriArray *front, int64_t element_size,
                            TriRecount *recount) {
    int64_t extra = front->length;
    if (element_size == 0) {
        array = tri_array_reserve(array, extra, element_size, recount);
        array->length += extra;
        return array;
    }
    Kind kind = {element_size, recount};
    int64_t length = array->length + extra;
    if (array->count < 0) {
        array = unlinked(array, kind);
    }
    if (array->count == 1) {
        array = move_start(array, extra, element_size);
        array->length = length;
    } else {
        TriArray *copy = new_array(length, element_size);
        copy->length = length;
        copy_into(copy, extra, array, kind);
        release_shared(array, kind);
        array = copy;
    }
    copy_into(array, 0, front, kind);
    return array;
}

void tri_array_free(TriArray *array, int64_t element_size) {
    if (array->count < 0) {
        destroy(tri_release_linked(array, element_size, NULL), (Kind){element_size, NULL});
    } else {
        free_block(array, element_size);
    }
}

char *tri_bytes_with_nul(TriArray *bytes) {
    if (is_slice(bytes)) {
        // Even a slice at the end of its whole gets a copy, which stays where it is while other
        // slices of that whole are lent to the same call.
        TriSharing *sharing = bytes->sharing;
        if (sharing == NULL || sharing->whole->length != bytes->length) {
            Kind kind = {1, NULL};
            detach((Slice *)bytes, kind);
            destroy(settle(sharing, kind), kind);
        }
    }
    // An array that is part of the executable is read-only, and has its NUL already.
    if (bytes->count != 0) {
        bytes->elements[bytes->length] = '\0';
    }
    return bytes->elements;
}
