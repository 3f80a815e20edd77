// Comparing and searching strings, a word at a time: musl's memcmp goes byte by byte.

#include "bits.h"
#include "internal.h"

#include <string.h>

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    const uint16_t one = 1;
    bool is_little_endian = *(const char *)&one == 1;
    return is_little_endian ? word : tri_swap_bytes(word);
}

// The first bytes of a word, of which there are fewer than 8. A header comes before the
// elements, so the 8 bytes that end where these do can always be read.
static uint64_t bytes_before(const char *end, int64_t count) {
    return word_at(end - 8) >> 1 >> (63 - 8 * count);
}

int64_t tri_string_word(const TriArray *text, int64_t index) {
    int64_t left = text->length - index;
    const char *start = text->elements + index;
    return (int64_t)(left >= 8 ? word_at(start) : bytes_before(start + left, left));
}

// Orders the first `length` bytes of two strings.
static inline int64_t compare_start(const TriArray *a, const TriArray *b, int64_t length) {
    int64_t index = 0;
    while (length - index >= 8 && word_at(a->elements + index) == word_at(b->elements + index)) {
        index += 8;
    }
    int64_t left = length - index;
    uint64_t x =
        left >= 8 ? word_at(a->elements + index) : bytes_before(a->elements + length, left);
    uint64_t y =
        left >= 8 ? word_at(b->elements + index) : bytes_before(b->elements + length, left);
    x = tri_swap_bytes(x);
    y = tri_swap_bytes(y);
    return (x > y) - (x < y);
}

int64_t tri_string_differs(const TriArray *a, const TriArray *b) {
    return a->length != b->length || compare_start(a, b, a->length) != 0;
}

int64_t tri_string_compare(const TriArray *a, const TriArray *b) {
    int64_t order = compare_start(a, b, a->length < b->length ? a->length : b->length);
    return order != 0 ? order : a->length - b->length;
}

int64_t tri_string_find_byte(const TriArray *text, int64_t byte, int64_t from) {
    // What is sought is usually near, and memchr is slow to start.
    const uint64_t ones = UINT64_MAX / 255;
    for (int words = 0; words < 4 && from < text->length; words++, from += 8) {
        uint64_t others = (uint64_t)tri_string_word(text, from) ^ (uint64_t)byte * ones;
        // The lowest bit of this is in the first byte that is zero.
        uint64_t zeros = (others - ones) & ~others & ones << 7;
        if (zeros != 0) {
            int64_t at = from + tri_trailing_zeros(zeros) / 8;
            return at < text->length ? at : -1;
        }
    }
    if (from >= text->length) {
        return -1;
    }
    const char *found = memchr(text->elements + from, (int)byte, (size_t)(text->length - from));
    return found == NULL ? -1 : found - text->elements;
}

const char *tri_c_string(TriArray *text) {
    return tri_string_find_byte(text, '\0', 0) < 0 ? tri_bytes_with_nul(text) : NULL;
}
