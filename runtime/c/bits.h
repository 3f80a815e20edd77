// Counting and reordering bits, which C11 has no words for.

#ifndef TRI_BITS_H
#define TRI_BITS_H

#include <stdint.h>

#ifdef __GNUC__

static inline int64_t tri_count_ones(uint64_t word) { return __builtin_popcountll(word); }

static inline int64_t tri_leading_zeros(uint64_t word) {
    return word == 0 ? 64 : __builtin_clzll(word);
}

static inline int64_t tri_trailing_zeros(uint64_t word) {
    return word == 0 ? 64 : __builtin_ctzll(word);
}

static inline uint64_t tri_swap_bytes(uint64_t word) { return __builtin_bswap64(word); }

#else

static inline int64_t tri_count_ones(uint64_t word) {
    int64_t count = 0;
    for (; word != 0; word &= word - 1) {
        count++;
    }
    return count;
}

static inline int64_t tri_leading_zeros(uint64_t word) {
    int64_t count = 64;
    for (; word != 0; word >>= 1) {
        count--;
    }
    return count;
}

static inline int64_t tri_trailing_zeros(uint64_t word) {
    return tri_count_ones(~word & (word - 1));
}

static inline uint64_t tri_swap_bytes(uint64_t word) {
    uint64_t swapped = 0;
    for (int byte = 0; byte < 8; byte++, word >>= 8) {
        swapped = swapped << 8 | (word & 0xff);
    }
    return swapped;
}

#endif

#endif
