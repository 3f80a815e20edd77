#include <stdbool.h>
#include <stdint.h>

int64_t widen(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, bool g) {
    return (int64_t)a + b + c + d + e + f + g;
}

bool is_all_ones(uint32_t n) { return n == UINT32_MAX; }

int8_t low_signed(int64_t n) { return (int8_t)n; }

uint16_t low_unsigned(int64_t n) { return (uint16_t)n; }
