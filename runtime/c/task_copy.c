// Copies values out of a heap and into one.
//
// A copy takes constant stack, keeps the sharing among its parts, and never writes to the original.
// The compiler describes each type in a table of words; see `tasks/table.rs` in `lower`.

#include "tasks.h"

#include "task_memo.c"

#include <stdlib.h>
#include <string.h>

enum { KIND_PLAIN, KIND_HANDLE, KIND_RECORD, KIND_ENUM, KIND_BOXED_ENUM, KIND_ARRAY, KIND_CLOSURE };

// The words of a description.
enum { TYPE_KIND, TYPE_SIZE, TYPE_DETAILS };

enum { CELL_TAG = 8, CLOSURE_CAPTURES = 24, MIN_PARCEL_PAGE = 256 };

typedef struct TriParcelPage {
    struct TriParcelPage *previous;
    size_t size;
    size_t used;
    int64_t words[];
} TriParcelPage;

// Values that have been copied byte for byte, and still point into the original.
typedef struct {
    char *first;
    int64_t count;
    const int64_t *type;
    // Whether a slice may show them too. Their counts then do not tell how often they are reached.
    bool may_recur;
} ShallowValues;

typedef struct {
    // Null to copy into this thread's heap.
    TriParcel *parcel;
    size_t id_capacity;
    bool is_from_parcel;
    ShallowValues *pending;
    size_t pending_count;
    size_t pending_capacity;
    TriMemo memo;
} Copier;

TRI_PER_THREAD TriParcel *tri_parcel;

static const int64_t *type_table;
static TRI_PER_THREAD Copier copier;

void tri_set_types(const TriArray *types) { type_table = (const int64_t *)types->elements; }

static const int64_t *described(int64_t type) { return type_table + type; }

static const int64_t *element_of(const int64_t *array) { return described(array[TYPE_DETAILS]); }

// Makes room for one more element in a list from malloc.
static void *with_room(void *list, size_t count, size_t *capacity, size_t element_size) {
    if (count < *capacity) {
        return list;
    }
    *capacity = 2 * count + 8;
    return tri_or_panic(realloc(list, *capacity * element_size));
}

static void *parcel_block(size_t size) {
    size = (size + 7) & ~(size_t)7;
    TriParcelPage *page = copier.parcel->pages;
    if (page == NULL || page->size - page->used < size) {
        size_t room = size + (page == NULL ? MIN_PARCEL_PAGE : page->size / 2 * 3);
        page = tri_or_panic(malloc(sizeof(TriParcelPage) + room));
        *page = (TriParcelPage){.previous = copier.parcel->pages, .size = room};
        copier.parcel->pages = page;
    }
    page->used += size;
    return (char *)page->words + page->used - size;
}

static void deepen_later(char *first, int64_t count, const int64_t *type, bool may_recur) {
    if (count > 0 && type[TYPE_KIND] != KIND_PLAIN) {
        copier.pending = with_room(copier.pending, copier.pending_count, &copier.pending_capacity,
                                   sizeof(ShallowValues));
        copier.pending[copier.pending_count++] = (ShallowValues){first, count, type, may_recur};
    }
}

// Of a cell or a closure, which `record` describes whole.
static void *copy_block(const void *block, const int64_t *record) {
    size_t size = (size_t)record[TYPE_SIZE];
    int64_t *copy = copier.parcel != NULL ? parcel_block(size) : tri_allocate(record[TYPE_SIZE]);
    memcpy(copy, block, size);
    *copy = 1;
    deepen_later((char *)copy, 1, record, false);
    return copy;
}

static TriArray *copy_elements(const TriArray *array, int64_t from, int64_t length,
                               const int64_t *element) {
    size_t size = (size_t)(length * element[TYPE_SIZE]);
    TriArray *copy;
    if (copier.parcel != NULL) {
        copy = parcel_block(sizeof(TriArray) + size);
        copy->count = 1;
        copy->elements = (char *)(copy + 1);
    } else {
        copy = tri_array_new(length, element[TYPE_SIZE]);
    }
    copy->length = length;
    memcpy(copy->elements, array->elements + from * element[TYPE_SIZE], size);
    deepen_later(copy->elements, length, element, array->count < 0);
    return copy;
}

// Null unless the array is a slice of another. In a parcel, a slice points straight to its whole.
static const TriArray *whole_of(const TriArray *array) {
    if (array->count >= 0) {
        return NULL;
    }
    return copier.is_from_parcel ? (const TriArray *)array->sharing : tri_array_whole(array);
}

static TriArray *slice_of_copy(TriArray *whole, int64_t from, int64_t length, int64_t size) {
    if (copier.parcel == NULL) {
        return tri_array_slice(whole, from, from + length, size, NULL);
    }
    TriArray *slice = parcel_block(sizeof(TriArray));
    slice->count = INT64_MIN + 1;
    slice->length = length;
    slice->sharing = (TriSharing *)whole;
    slice->elements = whole->elements + from * size;
    return slice;
}

// Slices may overlap, as all the suffixes of a text do. Once those of one whole add up to more
// than its length, the whole is copied and the rest are slices of that.
static TriArray *copy_array(const TriArray *array, const int64_t *element) {
    const TriArray *whole = element[TYPE_KIND] == KIND_PLAIN ? whole_of(array) : NULL;
    if (whole != NULL) {
        TriMemoEntry *entry = tri_memo_entry(&copier.memo, &whole->length);
        entry->sliced += array->length;
        if (entry->sliced > whole->length) {
            if (entry->copy == NULL) {
                entry->copy = copy_elements(whole, 0, whole->length, element);
                entry->element_size = element[TYPE_SIZE];
            }
            int64_t from = (array->elements - whole->elements) / element[TYPE_SIZE];
            return slice_of_copy(entry->copy, from, array->length, element[TYPE_SIZE]);
        }
    }
    return copy_elements(array, 0, array->length, element);
}

// `variants` has the size of the tag, which may be zero, and then a record for each variant.
static const int64_t *variant_at(const char *tag, const int64_t *variants) {
    uint32_t index = variants[0] == 1 ? *(const uint8_t *)tag : 0;
    if (variants[0] == sizeof index) {
        memcpy(&index, tag, sizeof index);
    }
    return described(variants[1 + index]);
}

static void *copy_unseen(const char *block, const int64_t *type) {
    if (type[TYPE_KIND] == KIND_ARRAY) {
        return copy_array((const TriArray *)block, element_of(type));
    }
    if (type[TYPE_KIND] == KIND_CLOSURE) {
        return copy_block(block, described(*(const int64_t *)(block + CLOSURE_CAPTURES)));
    }
    return copy_block(block, variant_at(block + CELL_TAG, &type[TYPE_DETAILS + 1]));
}

static void *copy_pointer(int64_t *block, const int64_t *type, bool may_recur) {
    bool is_only_a_tag =
        type[TYPE_KIND] == KIND_BOXED_ENUM && (uintptr_t)block < (uintptr_t)type[TYPE_DETAILS];
    if (is_only_a_tag || *block == 0) {
        return block;
    }
    if (*block == 1 && !may_recur) {
        return copy_unseen((char *)block, type);
    }
    int64_t *copy = tri_memo_entry(&copier.memo, block)->copy;
    if (copy != NULL) {
        ++*copy;
        return copy;
    }
    // Copying may move the entry.
    copy = copy_unseen((char *)block, type);
    tri_memo_entry(&copier.memo, block)->copy = copy;
    return copy;
}

static void note_handle(const char *id) {
    TriParcel *parcel = copier.parcel;
    if (parcel != NULL) {
        parcel->ids =
            with_room(parcel->ids, parcel->id_count, &copier.id_capacity, sizeof(int64_t));
        memcpy(&parcel->ids[parcel->id_count++], id, sizeof(int64_t));
    }
}

static void deepen(char *value, const int64_t *type, bool may_recur) {
    if (type[TYPE_KIND] == KIND_HANDLE) {
        note_handle(value + type[TYPE_DETAILS]);
    } else if (type[TYPE_KIND] == KIND_RECORD) {
        const int64_t *field = &type[TYPE_DETAILS + 1];
        for (int64_t left = type[TYPE_DETAILS]; left > 0; left--, field += 2) {
            deepen_later(value + field[0], 1, described(field[1]), may_recur);
        }
    } else if (type[TYPE_KIND] == KIND_ENUM) {
        deepen_later(value, 1, variant_at(value, &type[TYPE_DETAILS]), may_recur);
    } else {
        void *block;
        memcpy(&block, value, sizeof block);
        block = copy_pointer(block, type, may_recur);
        memcpy(value, &block, sizeof block);
    }
}

static TriArray *copy_deeply(const TriArray *array, int64_t from, int64_t length, int64_t type) {
    TriArray *copy = copy_elements(array, from, length, element_of(described(type)));
    while (copier.pending_count > 0) {
        ShallowValues next = copier.pending[--copier.pending_count];
        deepen_later(next.first + next.type[TYPE_SIZE], next.count - 1, next.type, next.may_recur);
        deepen(next.first, next.type, next.may_recur);
    }
    return copy;
}

void tri_forget_copies(void) {
    for (size_t index = 0; copier.parcel == NULL && index < copier.memo.capacity; index++) {
        const TriMemoEntry *entry = &copier.memo.entries[index];
        TriArray *whole = entry->element_size > 0 ? entry->copy : NULL;
        if (whole != NULL && whole->count > 1) {
            whole->count--;
        } else if (whole != NULL) {
            tri_array_free(whole, entry->element_size);
        }
    }
    tri_memo_clear(&copier.memo);
    copier.parcel = NULL;
    copier.id_capacity = 0;
    copier.is_from_parcel = false;
}

TriArray *tri_copy_element(const TriArray *array, int64_t index, int64_t type) {
    return copy_deeply(array, index, 1, type);
}

TriArray *tri_empty_array(int64_t type) {
    return tri_array_new(0, element_of(described(type))[TYPE_SIZE]);
}

int64_t tri_task_pack(TriArray *values, int64_t type) {
    tri_parcel = copier.parcel = tri_or_panic(malloc(sizeof(TriParcel)));
    *tri_parcel = (TriParcel){0};
    tri_parcel->values = copy_deeply(values, 0, values->length, type);
    tri_forget_copies();
    return 0;
}

TriArray *tri_task_unpack(int64_t type) {
    TriParcel *parcel = tri_take_parcel();
    copier.is_from_parcel = true;
    TriArray *values = copy_deeply(parcel->values, 0, parcel->values->length, type);
    tri_forget_copies();
    tri_free_parcel(parcel);
    return values;
}

TriParcel *tri_take_parcel(void) {
    TriParcel *parcel = tri_parcel;
    tri_parcel = NULL;
    return parcel;
}

void tri_free_parcel(TriParcel *parcel) {
    while (parcel->pages != NULL) {
        TriParcelPage *page = parcel->pages;
        parcel->pages = page->previous;
        free(page);
    }
    free(parcel->ids);
    free(parcel);
}
