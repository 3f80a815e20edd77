#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *word;
    uint64_t hash;
    long count;
} Entry;

static Entry *table;
static size_t capacity = 16, used;

static uint64_t fnv1a(const char *word) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *word != '\0'; word++) {
        hash = (hash ^ (unsigned char)*word) * 0x100000001b3;
    }
    return hash;
}

static Entry *find(const char *word, uint64_t hash) {
    for (size_t at = hash;; at++) {
        Entry *entry = &table[at & (capacity - 1)];
        if (entry->word == NULL || (entry->hash == hash && strcmp(entry->word, word) == 0)) {
            return entry;
        }
    }
}

static void grow(void) {
    Entry *old = table;
    capacity *= 2;
    table = calloc(capacity, sizeof *table);
    for (size_t i = 0; i < capacity / 2; i++) {
        if (old[i].word != NULL) {
            *find(old[i].word, old[i].hash) = old[i];
        }
    }
    free(old);
}

static void count(const char *word) {
    uint64_t hash = fnv1a(word);
    Entry *entry = find(word, hash);
    if (entry->word != NULL) {
        entry->count++;
        return;
    }
    *entry = (Entry){strdup(word), hash, 1};
    if (++used > capacity / 4 * 3) {
        grow();
    }
}

int main(void) {
    table = calloc(capacity, sizeof *table);
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        for (char *word = strtok(line, " \n"); word != NULL; word = strtok(NULL, " \n")) {
            count(word);
        }
    }
    Entry best = {.word = ""};
    for (const Entry *entry = table; entry < table + capacity; entry++) {
        if (entry->word != NULL &&
            (entry->count > best.count ||
             (entry->count == best.count && strcmp(entry->word, best.word) < 0))) {
            best = *entry;
        }
    }
    printf("%zu words, and %s comes %ld times\n", used, best.word, best.count);
}
