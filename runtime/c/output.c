// Stdout and stderr. Stdout is buffered, by line on a terminal.

#include "internal.h"
#include "task_hooks.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Windows and macOS refuse a write whose size does not fit in an int.
enum { MAX_WRITE = 1 << 30 };

static char buffer[32 * 1024];
static size_t buffered;
static bool is_terminal;
// Set while C's own stdout may hold something. Only a program that calls C links what it names.
static void (*flush_c)(void);
// From a flush whose caller could not pass it on. The next flush does.
static int64_t unreported_error;

void tri_start_output(void) { is_terminal = isatty(TRI_STDOUT); }

int64_t tri_write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size < MAX_WRITE ? size : MAX_WRITE);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            return tri_system_write_error(file);
        }
    }
    return 0;
}

static void flush_buffer(void) {
    int64_t outcome = tri_write_all(TRI_STDOUT, buffer, buffered);
    buffered = 0;
    if (outcome < 0) {
        unreported_error = outcome;
    }
}

static void flush_all(void) {
    if (flush_c != NULL) {
        flush_c();
        flush_c = NULL;
    }
    flush_buffer();
}

void tri_flush_quietly(void) {
    if (!tri_is_output_held()) {
        flush_all();
    }
}

static int64_t flush_and_tell(void) {
    flush_all();
    int64_t outcome = unreported_error;
    unreported_error = 0;
    return outcome;
}

int64_t tri_os_flush(void) { return tri_is_output_held() ? 0 : flush_and_tell(); }

static void flush_c_stdout(void) { fflush(stdout); }

void tri_before_c(void) {
    tri_update_files();
    if (tri_is_output_held()) {
        return;
    }
    if (buffered > 0) {
        flush_buffer();
    }
    flush_c = flush_c_stdout;
}

static int64_t print_bytes(const char *bytes, size_t size) {
    if (size > sizeof buffer - buffered || flush_c != NULL || unreported_error < 0) {
        int64_t outcome = flush_and_tell();
        if (outcome < 0) {
            return outcome;
        }
    }
    if (size > sizeof buffer) {
        return tri_write_all(TRI_STDOUT, bytes, size);
    }
    memcpy(buffer + buffered, bytes, size);
    buffered += size;
    return is_terminal && memchr(bytes, '\n', size) != NULL ? flush_and_tell() : 0;
}

int64_t tri_os_print(const TriArray *bytes) {
    size_t size = (size_t)bytes->length;
    if (tri_hold_output(TRI_STDOUT, bytes->elements, size)) {
        return 0;
    }
    return print_bytes(bytes->elements, size);
}

static int64_t print_error_bytes(const char *bytes, size_t size) {
    flush_all();
    return tri_write_all(TRI_STDERR, bytes, size);
}

static int64_t report(const char *bytes, size_t size) {
    return tri_hold_output(TRI_STDERR, bytes, size) ? 0 : print_error_bytes(bytes, size);
}

#ifdef TRI_TASKS

void tri_write_held(int file, const char *bytes, size_t size) {
    if (file == TRI_STDERR) {
        print_error_bytes(bytes, size);
        return;
    }
    int64_t outcome = print_bytes(bytes, size);
    if (outcome < 0) {
        unreported_error = outcome;
    }
}

void tri_flush_held(void) { flush_all(); }

#endif

int64_t tri_os_print_error(const TriArray *bytes) {
    return report(bytes->elements, (size_t)bytes->length);
}

void tri_report_text(const char *text) { report(text, strlen(text)); }

void tri_report_number(int64_t number) {
    char digits[20];
    char *end = digits + sizeof digits;
    char *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--start = '-';
    }
    report(start, (size_t)(end - start));
}
