#include "varint.h"

size_t varint_encode(uint64_t value, uint8_t out[VARINT_MOST_BYTES]) {
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        out[length++] = (uint8_t)(value | 0x80);
    out[length++] = (uint8_t)value;
    return length;
}

size_t varint_decode(const uint8_t *bytes, size_t length, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < length && i < VARINT_MOST_BYTES; i++) {
        *value |= (uint64_t)(bytes[i] & 0x7f) << (7 * i);
        if (bytes[i] < 0x80)
            return i + 1;
    }
    return 0;
}
