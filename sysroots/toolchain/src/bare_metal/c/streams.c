// stdin, stdout, stderr and the streams of files, buffered as they are on Linux.

#include "board.h"

#include <stdio-bufio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1024 };

#define STREAM(descriptor, buffer, direction)                                                      \
    FDEV_SETUP_BUFIO(descriptor, buffer, sizeof buffer, read_file, write_file, seek_file,          \
                     close_file, direction, 0)

static char input_buffer[BUFFER_SIZE], output_buffer[BUFFER_SIZE], error_buffer[1];
static struct __file_bufio input = STREAM(STDIN_FILENO, input_buffer, __SRD);
static struct __file_bufio output = STREAM(STDOUT_FILENO, output_buffer, __SWR);
static struct __file_bufio errors = STREAM(STDERR_FILENO, error_buffer, __SWR);

REPLACEABLE FILE *const stdin = &input.xfile.cfile.file;
REPLACEABLE FILE *const stdout = &output.xfile.cfile.file;
REPLACEABLE FILE *const stderr = &errors.xfile.cfile.file;

static void prepare_streams(void) {
    if (sys_semihost_istty(files[STDOUT_FILENO].handle) == 1) {
        output.bflags |= __BLBF;
    }
    // picolibc's own way to close a stream would free it.
    input.xfile.cfile.close = output.xfile.cfile.close = errors.xfile.cfile.close = __bufio_flush;
}

// picolibc keeps no list of its streams, so it would lose the end of a file that is open at exit.
typedef struct OpenStream {
    struct __file_bufio stream;
    struct OpenStream *next;
    char buffer[BUFSIZ];
} OpenStream;

static OpenStream *open_streams;

static int close_stream(FILE *stream) {
    OpenStream *closing = (OpenStream *)stream, **link = &open_streams;
    while (*link != closing) {
        link = &(*link)->next;
    }
    *link = closing->next;
    int outcome = __bufio_flush(stream);
    outcome |= close(closing->stream.fd);
    // `setvbuf` has given it another buffer.
    if (closing->stream.bflags & __BALL) {
        free(closing->stream.buf);
    }
    free(closing);
    return outcome == 0 ? 0 : EOF;
}

// picolibc's `fopen` and `tmpfile` come here too.
REPLACEABLE FILE *fdopen(int descriptor, const char *mode) {
    OpenStream *opened = malloc(sizeof *opened);
    if (opened == NULL) {
        return NULL;
    }
    uint8_t direction = strchr(mode, '+') ? __SRD | __SWR : mode[0] == 'r' ? __SRD : __SWR;
    opened->stream = (struct __file_bufio)FDEV_SETUP_BUFIO(descriptor, opened->buffer, BUFSIZ, read,
                                                           write, lseek, close, direction, 0);
    opened->stream.xfile.cfile.close = close_stream;
    opened->next = open_streams;
    open_streams = opened;
    FILE *stream = &opened->stream.xfile.cfile.file;
    if (mode[0] == 'a') {
        fseek(stream, 0, SEEK_END);
    }
    return stream;
}

// picolibc's own follows a null pointer.
REPLACEABLE int fflush(FILE *stream) {
    if (stream != NULL) {
        return stream->flush != NULL ? stream->flush(stream) : 0;
    }
    int outcome = fflush(stdout) | fflush(stderr);
    for (OpenStream *each = open_streams; each != NULL; each = each->next) {
        if (each->stream.dir == __SWR) {
            outcome |= fflush(&each->stream.xfile.cfile.file);
        }
    }
    return outcome;
}

// That of picolibc 1.8 loses a last line that has no line end.
REPLACEABLE char *fgets(char *line, int size, FILE *stream) {
    if (size <= 0) {
        return NULL;
    }
    int length = 0, letter = 0;
    while (length < size - 1 && letter != '\n' && (letter = fgetc(stream)) != EOF) {
        line[length++] = (char)letter;
    }
    if (letter == EOF && (length == 0 || !feof(stream))) {
        return NULL;
    }
    line[length] = '\0';
    return line;
}

// The lowest priority runs last.
__attribute__((destructor(101))) static void flush_at_exit(void) { fflush(NULL); }
