#include "varint.h"
#include <assert.h>

int main(void) {
    for (int bits = 0; bits < 64; bits++) {
        uint8_t bytes[VARINT_MOST_BYTES];
        uint64_t value = UINT64_MAX >> bits, decoded;
        size_t length = varint_encode(value, bytes);
        assert(varint_decode(bytes, length, &decoded) == length && decoded == value);
        assert(varint_decode(bytes, length - 1, &decoded) == 0);
    }
    return 0;
}
