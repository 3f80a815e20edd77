#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long count_primes(long limit) {
    bool *is_prime = memset(malloc(limit), true, limit);
    long count = 0;
    for (long n = 2; n < limit; n++) {
        if (is_prime[n]) {
            count++;
            for (long multiple = n * n; multiple < limit; multiple += n) {
                is_prime[multiple] = false;
            }
        }
    }
    free(is_prime);
    return count;
}

int main(int argc, char **argv) {
    long limit = argc > 1 ? atol(argv[1]) : 1;
    long total = 0;
    for (long round = 0; round < 50; round++) {
        total += count_primes(limit + round);
    }
    printf("%ld\n", total);
}
