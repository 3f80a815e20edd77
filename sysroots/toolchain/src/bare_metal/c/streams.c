// stdin, stdout and stderr, buffered as they are on Linux.

#include "board.h"

#include <stdio-bufio.h>
#include <stdio.h>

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

// picolibc keeps no list of its streams, and its own `fflush` follows a null pointer.
REPLACEABLE int fflush(FILE *stream) {
    if (stream == NULL) {
        return fflush(stdout) | fflush(stderr);
    }
    return stream->flush != NULL ? stream->flush(stream) : 0;
}

// The lowest priority runs last.
__attribute__((destructor(101))) static void flush_at_exit(void) { fflush(NULL); }
