// Tells `run --record` what the program gets from outside. No other build includes this file.
//
// Events go to stderr, as lines of hexadecimal digits after a mark that no Tri string can hold.
// Each is sent at once, so a crash loses none. The crate `recording` has the format, and writes the
// wrappers that call these functions.

#include "internal.h"
#include "lock.h"
#include "task_hooks.h"

#include <stdlib.h>
#include <string.h>

#define EMPTY_DIGEST UINT32_C(0x811c9dc5)
#define RECORD_MARK                                                                                \
    "\xff"                                                                                         \
    "tri-record:"
// Keeps a program that starts itself from being recorded twice.
#define RECORDED_PARENT "TRI_RECORDED_PARENT"

enum { START_EVENT, END_EVENT, MARK_SIZE = sizeof RECORD_MARK - 1 };

static bool is_recording;
static TriMutex record_mutex = TRI_UNLOCKED;
// A pipe takes this much in one piece, so nothing else that goes to stderr can land inside it.
static char record_line[4096] = RECORD_MARK;
static size_t record_line_size = MARK_SIZE;

static TRI_PER_THREAD uint64_t calls_made;
static TRI_PER_THREAD uint32_t printed_digest = EMPTY_DIGEST;

static uint32_t digest_byte(uint32_t digest, unsigned char byte) {
    return (digest ^ byte) * UINT32_C(0x01000193);
}

static uint32_t digest_word(uint32_t digest, int64_t word) {
    for (int shift = 0; shift < 64; shift += 8) {
        digest = digest_byte(digest, (unsigned char)((uint64_t)word >> shift));
    }
    return digest;
}

static uint32_t digest_bytes(uint32_t digest, const TriArray *text) {
    for (int64_t index = 0; index < text->length; index++) {
        digest = digest_byte(digest, (unsigned char)text->elements[index]);
    }
    return digest;
}

static uint32_t digest_text(uint32_t digest, const TriArray *text) {
    return digest_word(digest_bytes(digest, text), text->length);
}

static void send_line(void) {
    record_line[record_line_size++] = '\n';
    tri_write_all(TRI_STDERR, record_line, record_line_size);
    record_line_size = MARK_SIZE;
}

static void put_byte(unsigned char byte) {
    if (record_line_size + 3 > sizeof record_line) {
        send_line();
    }
    record_line[record_line_size++] = "0123456789abcdef"[byte >> 4];
    record_line[record_line_size++] = "0123456789abcdef"[byte & 15];
}

static void put_number(uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        put_byte((unsigned char)(number | 0x80));
    }
    put_byte((unsigned char)number);
}

// With `bytes`, the value is their length.
static void send_event(int kind, uint32_t digest, uint64_t value, const TriArray *bytes) {
    uint64_t position = calls_made++;
    if (!is_recording) {
        return;
    }
    tri_mutex_lock(&record_mutex);
    put_number((uint64_t)kind);
    put_number(tri_task_id());
    put_number(position);
    put_number(digest);
    put_number(value);
    for (int64_t index = 0; bytes != NULL && index < bytes->length; index++) {
        put_byte((unsigned char)bytes->elements[index]);
    }
    send_line();
    tri_mutex_unlock(&record_mutex);
}

static int64_t record_status(int kind, uint32_t digest, int64_t status) {
    // The sign goes into the lowest bit, so that an error is short too.
    send_event(kind, digest, status < 0 ? ~((uint64_t)status << 1) : (uint64_t)status << 1, NULL);
    return status;
}

static TriArray *record_bytes(int kind, TriArray *bytes) {
    send_event(kind, EMPTY_DIGEST, (uint64_t)bytes->length, bytes);
    return bytes;
}

// Printing gets nothing from outside unless it fails. `text` is null for a flush.
static int64_t record_print(int kind, const TriArray *text, int64_t status) {
    if (text != NULL) {
        printed_digest = digest_bytes(printed_digest, text);
    }
    if (status >= 0) {
        calls_made++;
        return status;
    }
    uint32_t digest = text == NULL ? EMPTY_DIGEST : digest_text(EMPTY_DIGEST, text);
    return record_status(kind, digest, status);
}

static void record_end(void) { send_event(END_EVENT, printed_digest, 0, NULL); }

int64_t tri_main(void);

int64_t tri_recorded_main(void) {
    is_recording = tri_system_variable(RECORDED_PARENT) == NULL;
#ifdef _WIN32
    SetEnvironmentVariableA(RECORDED_PARENT, "1");
#elif TRI_HAS_PROCESSES
    setenv(RECORDED_PARENT, "1", true);
#endif
    // Which thread takes which item would differ from run to run.
    tri_maps_in_order = true;
    send_event(START_EVENT, 0, 0, NULL);
    calls_made = 0;
    atexit(record_end);
    return tri_main();
}
