// Stdin, and the string that the latest os_ intrinsic has fetched.

#include "internal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 32 * 1024 };

// Null stands for the empty string.
static TRI_PER_THREAD TriArray *fetched;

static char unread[READ_SIZE];
static size_t unread_start;
static size_t unread_end;

TriArray *tri_os_fetched(void) {
    TriArray *text = fetched != NULL ? fetched : tri_array_new(0, 1);
    fetched = NULL;
    return text;
}

void tri_fetch_nothing(void) {
    if (fetched != NULL) {
        tri_array_free(fetched, 1);
        fetched = NULL;
    }
}

void tri_fetch_more(const char *bytes, size_t size) {
    int64_t extra = (int64_t)size;
    if (fetched == NULL) {
        fetched = tri_array_new(extra, 1);
    } else if (fetched->capacity - fetched->length < extra) {
        fetched = tri_array_reserve(fetched, extra, 1, NULL);
    }
    memcpy(fetched->elements + fetched->length, bytes, size);
    fetched->length += extra;
}

int64_t tri_fetch_text(const char *text) {
    if (text == NULL) {
        return TRI_NOT_FOUND;
    }
    tri_fetch_nothing();
    tri_fetch_more(text, strlen(text));
    return 0;
}

void tri_fetch_words(const int64_t *words, size_t count) {
    tri_fetch_nothing();
    for (size_t index = 0; index < 8 * count; index++) {
        unsigned char byte = (unsigned char)((uint64_t)words[index / 8] >> (index % 8 * 8));
        tri_fetch_more((const char *)&byte, 1);
    }
}

// Gives how many bytes it read, or an error.
static int64_t read_some(int file, char into[READ_SIZE]) {
    ssize_t size;
    do {
        size = read(file, into, READ_SIZE);
    } while (size < 0 && errno == EINTR);
    return tri_outcome(size);
}

int64_t tri_fetch_rest_of(int file) {
    char piece[READ_SIZE];
    int64_t size;
    while ((size = read_some(file, piece)) > 0) {
        tri_fetch_more(piece, (size_t)size);
    }
    return size;
}

static void fetch_unread(size_t size) {
    tri_fetch_more(unread + unread_start, size);
    unread_start += size;
}

int64_t tri_os_read_line(void) {
    tri_fetch_nothing();
    for (;;) {
        const char *start = unread + unread_start;
        const char *line_end = memchr(start, '\n', unread_end - unread_start);
        if (line_end != NULL) {
            fetch_unread((size_t)(line_end + 1 - start));
            return 0;
        }
        fetch_unread(unread_end - unread_start);
        tri_update_files();
        tri_flush_quietly();
        int64_t size = read_some(TRI_STDIN, unread);
        if (size <= 0) {
            return size;
        }
        unread_start = 0;
        unread_end = (size_t)size;
    }
}

int64_t tri_os_read_all(void) {
    tri_fetch_nothing();
    fetch_unread(unread_end - unread_start);
    tri_update_files();
    tri_flush_quietly();
    return tri_fetch_rest_of(TRI_STDIN);
}
