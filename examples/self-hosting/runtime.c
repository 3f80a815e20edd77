// Wee's runtime is ordinary C, and is compiled for each target.

#include "runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void start(void);

struct source {
    char path[4096];
    FILE *stream;
    int line;
    int is_at_line_end;
};

// The file that is being read is the last, after those that include it.
enum { MOST_SOURCES = 8 };
static struct source sources[MOST_SOURCES];
static int depth;

long read_byte(void) {
    if (depth == 0)
        return -1;
    struct source *source = &sources[depth - 1];
    int byte = fgetc(source->stream);
    if (byte == EOF && depth > 1) {
        fclose(source->stream);
        depth--;
        return read_byte();
    }
    source->line += source->is_at_line_end;
    source->is_at_line_end = byte == '\n';
    return byte;
}

void include(char *name) {
    if (depth == MOST_SOURCES)
        fail("too many files include each other");
    char *outer = depth > 0 ? sources[depth - 1].path : "";
    char *slash = strrchr(outer, '/');
    int folder_length = slash ? (int)(slash + 1 - outer) : 0;
    struct source source = {.line = 1};
    snprintf(source.path, sizeof source.path, "%.*s%s", folder_length, outer, name);
    source.stream = fopen(source.path, "rb");
    if (!source.stream)
        fail("cannot read $", source.path);
    sources[depth++] = source;
}

void write_byte(long byte) { putchar((int)byte); }

static void write_formatted(FILE *stream, char *format, va_list arguments) {
    for (; *format; format++) {
        if (*format == '#')
            fprintf(stream, "%ld", va_arg(arguments, long));
        else if (*format == '$')
            fputs(va_arg(arguments, char *), stream);
        else
            fputc(*format, stream);
    }
}

void print(char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_formatted(stdout, format, arguments);
    va_end(arguments);
}

void fail(char *format, ...) {
    if (depth > 0)
        fprintf(stderr, "%s:%d: ", sources[depth - 1].path, sources[depth - 1].line);
    va_list arguments;
    va_start(arguments, format);
    write_formatted(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

int main(int count, char **arguments) {
    if (count > 1)
        include(arguments[1]);
    start();
    return 0;
}
