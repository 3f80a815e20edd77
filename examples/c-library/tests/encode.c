#include "varint.h"
#include <stdio.h>

int main(void) {
    const uint64_t values[] = {0, 127, 128, 300, UINT64_MAX};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        uint8_t bytes[VARINT_MOST_BYTES];
        size_t length = varint_encode(values[i], bytes);
        for (size_t j = 0; j < length; j++)
            printf("%02x", bytes[j]);
        putchar('\n');
    }
    return 0;
}
