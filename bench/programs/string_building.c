// Numbers are spelled by hand, which is several times faster than snprintf.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

static const char *const NAMES[] = {"ash", "birch", "cedar", "douglas fir", "elm"};

static void append_bytes(Text *text, const char *bytes, size_t length) {
    if (text->capacity - text->length < length) {
        text->capacity = 2 * text->capacity + length;
        text->bytes = realloc(text->bytes, text->capacity);
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static void append(Text *text, const char *more) { append_bytes(text, more, strlen(more)); }

static void append_number(Text *text, unsigned long number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    append_bytes(text, digits + start, sizeof digits - start);
}

static Text table(long first, long rows) {
    Text text = {0};
    for (long row = first; row < first + rows; row++) {
        append(&text, "<tr><td>");
        append_number(&text, row);
        append(&text, "</td><td>");
        append(&text, NAMES[row % 5]);
        append(&text, "</td><td>");
        append_number(&text, row * 7919 % 1000);
        append(&text, "</td></tr>\n");
    }
    return text;
}

int main(int argc, char **argv) {
    long rows = argc > 1 ? atol(argv[1]) : 0;
    long sum = 0;
    for (long round = 0; round < 100; round++) {
        Text text = table(round, rows);
        for (size_t at = 0; at < text.length; at += 61) {
            sum += text.bytes[at];
        }
        free(text.bytes);
    }
    printf("%ld\n", sum);
}
