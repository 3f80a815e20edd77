// LLVM and libstdc++ call arc4random where they were built with glibc 2.36, which added it. This
// one stands in, so that the packaged binary also starts with glibc 2.35.

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

uint32_t arc4random(void) {
    uint32_t value;
    while (getrandom(&value, sizeof value, 0) != sizeof value) {
        if (errno != EINTR) {
            abort();
        }
    }
    return value;
}
