// The memory of parcels.
//
// Small blocks cannot change threads, or the free lists of a thread that only receives would grow
// without end. They are copied into the parcel's pages and out again. Large ones are from malloc,
// so any thread may free them.

#include "tasks.h"

#include <stdlib.h>

enum { MIN_PARCEL_PAGE = 256 };

// The count of an array while it is loaded in a parcel.
static const int64_t IN_TRANSIT = INT64_MAX;

typedef struct TriParcelPage {
    struct TriParcelPage *previous;
    size_t size;
    size_t used;
    int64_t words[];
} TriParcelPage;

typedef struct TriMovedArray {
    TriArray *array;
    int64_t element_size;
} TriMovedArray;

TRI_PER_THREAD TriParcel *tri_parcel;

TriParcel *tri_take_parcel(void) {
    TriParcel *parcel = tri_parcel;
    tri_parcel = NULL;
    return parcel;
}

void *tri_with_room(void *list, size_t count, size_t *capacity, size_t element_size) {
    if (count < *capacity) {
        return list;
    }
    *capacity = 2 * count + 8;
    return tri_or_panic(realloc(list, *capacity * element_size));
}

void *tri_parcel_block(TriParcel *parcel, size_t size) {
    size = (size + 7) & ~(size_t)7;
    TriParcelPage *page = parcel->pages;
    if (page == NULL || page->size - page->used < size) {
        size_t room = size + (page == NULL ? MIN_PARCEL_PAGE : page->size / 2 * 3);
        page = tri_or_panic(malloc(sizeof(TriParcelPage) + room));
        *page = (TriParcelPage){.previous = parcel->pages, .size = room};
        parcel->pages = page;
    }
    page->used += size;
    return (char *)page->words + page->used - size;
}

void tri_note_handle(TriParcel *parcel, int64_t id) {
    parcel->ids = tri_with_room(parcel->ids, parcel->id_count, &parcel->id_capacity, sizeof id);
    parcel->ids[parcel->id_count++] = id;
}

bool tri_load_array(TriParcel *parcel, TriArray *array, int64_t element_size) {
    if (array->count != 1 || array->length * element_size <= TRI_MAX_SMALL_BLOCK) {
        return false;
    }
    parcel->moved = tri_with_room(parcel->moved, parcel->moved_count, &parcel->moved_capacity,
                                  sizeof(TriMovedArray));
    parcel->moved[parcel->moved_count++] = (TriMovedArray){array, element_size};
    array->count = IN_TRANSIT;
    tri_count_moved_block(-1);
    return true;
}

bool tri_unload_array(TriArray *array) {
    if (array->count != IN_TRANSIT) {
        return false;
    }
    array->count = 1;
    tri_count_moved_block(1);
    return true;
}

void tri_free_parcel(TriParcel *parcel) {
    for (size_t index = 0; index < parcel->moved_count; index++) {
        TriMovedArray moved = parcel->moved[index];
        tri_unload_array(moved.array);
        tri_array_free(moved.array, moved.element_size);
    }
    while (parcel->pages != NULL) {
        TriParcelPage *page = parcel->pages;
        parcel->pages = page->previous;
        free(page);
    }
    free(parcel->moved);
    free(parcel->ids);
    free(parcel);
}
