// Unsigned LEB128: seven bits to a byte, the lowest first.
#ifndef VARINT_H
#define VARINT_H

#include <stddef.h>
#include <stdint.h>

enum { VARINT_MOST_BYTES = 10 };

// Returns the number of bytes written.
size_t varint_encode(uint64_t value, uint8_t out[VARINT_MOST_BYTES]);

// Returns the number of bytes read, or 0 if they end too soon or go on too long.
size_t varint_decode(const uint8_t *bytes, size_t length, uint64_t *value);

#endif
