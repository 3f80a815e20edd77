// A folder with a main is one case. This one's other part is IR.
#include <inttypes.h>
#include <stdio.h>

uint64_t gcd(uint64_t a, uint64_t b);

int main(void) {
    printf("%" PRIu64 "\n", gcd(1071, 462));
    return 0;
}
