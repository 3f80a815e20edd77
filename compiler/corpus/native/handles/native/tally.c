#include <stdint.h>
#include <stdlib.h>

struct tally {
    int64_t sum;
    int64_t count;
};

struct tally *tally_new(void) { return calloc(1, sizeof(struct tally)); }

void tally_add(struct tally *tally, const uint8_t *bytes, int64_t length) {
    for (int64_t i = 0; i < length; i++) {
        tally->sum += bytes[i];
    }
    tally->count += length;
}

double tally_mean(const struct tally *tally) { return (double)tally->sum / (double)tally->count; }

void tally_free(struct tally *tally) { free(tally); }
