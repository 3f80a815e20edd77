// Copies values out of a heap and into one.
//
// A copy takes constant stack, keeps the sharing among its parts, and leaves the original's counts
// alone. The compiler describes each type in a table of words; see `tasks/table.rs` in `lower`.

#include "tasks.h"

#include "task_memo.c"

#include <stdlib.h>
#include <string.h>

enum { KIND_PLAIN, KIND_HANDLE, KIND_RECORD, KIND_ENUM, KIND_BOXED_ENUM, KIND_ARRAY, KIND_CLOSURE };

// The words of a description.
enum { TYPE_KIND, TYPE_SIZE, TYPE_DETAILS };

enum { CELL_TAG = 8, CLOSURE_CAPTURES = 24 };

// What else may reach some values of the original.
typedef enum {
    // Nothing, and they are about to die.
    REACHED_ONLY_HERE,
    // Whatever holds a block above them.
    REACHED_FROM_ABOVE,
    // Slices too, so their counts do not tell how often a copy comes by them.
    REACHED_BY_SLICES,
} Reach;

// Values that have been copied byte for byte, and still point into the original.
typedef struct {
    char *first;
    char *original;
    int64_t count;
    const int64_t *type;
    Reach reach;
} ShallowValues;

typedef struct {
    // Null to copy into this thread's heap.
    TriParcel *parcel;
    bool is_from_parcel;
    ShallowValues *pending;
    size_t pending_count;
    size_t pending_capacity;
    TriMemo memo;
} Copier;

static const int64_t *type_table;
static TRI_PER_THREAD Copier copier;

void tri_set_types(const TriArray *types) { type_table = (const int64_t *)types->elements; }

static const int64_t *described(int64_t type) { return type_table + type; }

static const int64_t *element_of(const int64_t *array) { return described(array[TYPE_DETAILS]); }

static void deepen_later(ShallowValues values) {
    if (values.count > 0 && values.type[TYPE_KIND] != KIND_PLAIN) {
        copier.pending = tri_with_room(copier.pending, copier.pending_count,
                                       &copier.pending_capacity, sizeof(ShallowValues));
        copier.pending[copier.pending_count++] = values;
    }
}

// Of a cell or a closure, which `record` describes whole.
static void *copy_block(char *block, const int64_t *record, Reach reach) {
    size_t size = (size_t)record[TYPE_SIZE];
    int64_t *copy = copier.parcel != NULL ? tri_parcel_block(copier.parcel, size)
                                          : tri_allocate(record[TYPE_SIZE]);
    memcpy(copy, block, size);
    *copy = 1;
    deepen_later((ShallowValues){(char *)copy, block, 1, record, reach});
    return copy;
}

static TriArray *copy_elements(const TriArray *array, int64_t from, int64_t length,
                               const int64_t *element, Reach reach) {
    size_t size = (size_t)(length * element[TYPE_SIZE]);
    TriArray *copy;
    if (copier.parcel != NULL) {
        copy = tri_parcel_block(copier.parcel, sizeof(TriArray) + size);
        copy->count = 1;
        copy->elements = (char *)(copy + 1);
    } else {
        copy = tri_array_new(length, element[TYPE_SIZE]);
    }
    copy->length = length;
    char *original = array->elements + from * element[TYPE_SIZE];
    memcpy(copy->elements, original, size);
    reach = array->count < 0 ? REACHED_BY_SLICES : reach;
    deepen_later((ShallowValues){copy->elements, original, length, element, reach});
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
    TriArray *slice = tri_parcel_block(copier.parcel, sizeof(TriArray));
    slice->count = INT64_MIN + 1;
    slice->length = length;
    slice->sharing = (TriSharing *)whole;
    slice->elements = whole->elements + from * size;
    return slice;
}

// Slices may overlap, as all the suffixes of a text do. Once those of one whole add up to more
// than its length, the whole is copied and the rest are slices of that.
static TriArray *copy_array(const TriArray *array, const int64_t *element, Reach reach) {
    const TriArray *whole = element[TYPE_KIND] == KIND_PLAIN ? whole_of(array) : NULL;
    if (whole != NULL) {
        TriMemoEntry *entry = tri_memo_entry(&copier.memo, &whole->length);
        entry->sliced += array->length;
        if (entry->sliced > whole->length) {
            if (entry->copy == NULL) {
                entry->copy = copy_elements(whole, 0, whole->length, element, reach);
                entry->element_size = element[TYPE_SIZE];
            }
            int64_t from = (array->elements - whole->elements) / element[TYPE_SIZE];
            return slice_of_copy(entry->copy, from, array->length, element[TYPE_SIZE]);
        }
    }
    return copy_elements(array, 0, array->length, element, reach);
}

// `variants` has the size of the tag, which may be zero, and then a record for each variant.
static const int64_t *variant_at(const char *tag, const int64_t *variants) {
    uint32_t index = variants[0] == 1 ? *(const uint8_t *)tag : 0;
    if (variants[0] == sizeof index) {
        memcpy(&index, tag, sizeof index);
    }
    return described(variants[1 + index]);
}

static void *copy_unseen(char *block, const int64_t *type, Reach reach) {
    if (type[TYPE_KIND] == KIND_ARRAY) {
        return copy_array((const TriArray *)block, element_of(type), reach);
    }
    if (type[TYPE_KIND] == KIND_CLOSURE) {
        return copy_block(block, described(*(const int64_t *)(block + CLOSURE_CAPTURES)), reach);
    }
    return copy_block(block, variant_at(block + CELL_TAG, &type[TYPE_DETAILS + 1]), reach);
}

static void *copy_pointer(int64_t *block, const int64_t *type, Reach reach) {
    bool is_only_a_tag =
        type[TYPE_KIND] == KIND_BOXED_ENUM && (uintptr_t)block < (uintptr_t)type[TYPE_DETAILS];
    if (is_only_a_tag || *block == 0) {
        return block;
    }
    if (*block == 1 && reach != REACHED_BY_SLICES) {
        return copy_unseen((char *)block, type, reach);
    }
    int64_t *copy = tri_memo_entry(&copier.memo, block)->copy;
    if (copy != NULL) {
        ++*copy;
        return copy;
    }
    // Copying may move the entry.
    copy = copy_unseen((char *)block, type, REACHED_FROM_ABOVE);
    tri_memo_entry(&copier.memo, block)->copy = copy;
    return copy;
}

// Gives whether the first of `values` is an array that has changed hands without a copy.
static bool move_array(ShallowValues values, TriArray *array) {
    if (values.type[TYPE_KIND] != KIND_ARRAY) {
        return false;
    }
    if (copier.is_from_parcel) {
        return tri_unload_array(array);
    }
    const int64_t *element = element_of(values.type);
    if (values.reach != REACHED_ONLY_HERE || element[TYPE_KIND] != KIND_PLAIN ||
        !tri_load_array(copier.parcel, array, element[TYPE_SIZE])) {
        return false;
    }
    static const TriArray nothing;
    const TriArray *in_its_place = &nothing;
    memcpy(values.original, &in_its_place, sizeof in_its_place);
    return true;
}

static void deepen_part(ShallowValues whole, int64_t offset, const int64_t *type) {
    deepen_later(
        (ShallowValues){whole.first + offset, whole.original + offset, 1, type, whole.reach});
}

static void deepen_first(ShallowValues values) {
    const int64_t *type = values.type;
    if (type[TYPE_KIND] == KIND_HANDLE) {
        if (copier.parcel != NULL) {
            tri_note_handle(copier.parcel, *(int64_t *)(values.first + type[TYPE_DETAILS]));
        }
    } else if (type[TYPE_KIND] == KIND_RECORD) {
        const int64_t *field = &type[TYPE_DETAILS + 1];
        for (int64_t left = type[TYPE_DETAILS]; left > 0; left--, field += 2) {
            deepen_part(values, field[0], described(field[1]));
        }
    } else if (type[TYPE_KIND] == KIND_ENUM) {
        deepen_part(values, 0, variant_at(values.first, &type[TYPE_DETAILS]));
    } else {
        void *block;
        memcpy(&block, values.first, sizeof block);
        if (!move_array(values, block)) {
            block = copy_pointer(block, type, values.reach);
            memcpy(values.first, &block, sizeof block);
        }
    }
}

static TriArray *copy_deeply(const TriArray *array, int64_t from, int64_t length, int64_t type,
                             Reach reach) {
    TriArray *copy = copy_elements(array, from, length, element_of(described(type)), reach);
    while (copier.pending_count > 0) {
        ShallowValues next = copier.pending[--copier.pending_count];
        int64_t size = next.type[TYPE_SIZE];
        deepen_later((ShallowValues){next.first + size, next.original + size, next.count - 1,
                                     next.type, next.reach});
        deepen_first(next);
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
    copier.is_from_parcel = false;
}

TriArray *tri_copy_element(const TriArray *array, int64_t index, int64_t type) {
    return copy_deeply(array, index, 1, type, REACHED_FROM_ABOVE);
}

TriArray *tri_empty_array(int64_t type) {
    return tri_array_new(0, element_of(described(type))[TYPE_SIZE]);
}

int64_t tri_task_pack(TriArray *values, int64_t type) {
    tri_parcel = copier.parcel = tri_or_panic(malloc(sizeof(TriParcel)));
    *tri_parcel = (TriParcel){0};
    // The library never looks at an array again that it has packed.
    Reach reach = values->count == 1 ? REACHED_ONLY_HERE : REACHED_FROM_ABOVE;
    tri_parcel->values = copy_deeply(values, 0, values->length, type, reach);
    tri_forget_copies();
    return 0;
}

TriArray *tri_task_unpack(int64_t type) {
    TriParcel *parcel = tri_take_parcel();
    copier.is_from_parcel = true;
    TriArray *values =
        copy_deeply(parcel->values, 0, parcel->values->length, type, REACHED_FROM_ABOVE);
    tri_forget_copies();
    parcel->moved_count = 0;
    tri_free_parcel(parcel);
    return values;
}
