#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static long count_flips(long *pile) {
    long flips = 0;
    while (pile[0] != 0) {
        for (long low = 0, high = pile[0]; low < high; low++, high--) {
            long held = pile[low];
            pile[low] = pile[high];
            pile[high] = held;
        }
        flips++;
    }
    return flips;
}

static bool advance(long *order, long *turns, long size) {
    for (long last = 1; last < size; last++) {
        long first = order[0];
        for (long i = 0; i < last; i++) {
            order[i] = order[i + 1];
        }
        order[last] = first;
        if (++turns[last] <= last) {
            return true;
        }
        turns[last] = 0;
    }
    return false;
}

int main(int argc, char **argv) {
    long size = argc > 1 ? atol(argv[1]) : 1;
    long *order = calloc(size, sizeof *order);
    long *turns = calloc(size, sizeof *turns);
    long *pile = calloc(size, sizeof *pile);
    for (long i = 0; i < size; i++) {
        order[i] = i;
    }
    long most = 0, checksum = 0, sign = 1;
    do {
        for (long i = 0; i < size; i++) {
            pile[i] = order[i];
        }
        long flips = count_flips(pile);
        most = flips > most ? flips : most;
        checksum += sign * flips;
        sign = -sign;
    } while (advance(order, turns, size));
    printf("%ld %ld\n", checksum, most);
    free(order);
    free(turns);
    free(pile);
}
