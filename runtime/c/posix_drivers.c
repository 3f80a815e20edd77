// On Linux, macOS and WASI, whatever is open is a descriptor.

#include "system.h"

#if !defined(_WIN32) && TRI_HAS_FILES

#include <errno.h>
#include <unistd.h>

static int64_t read_descriptor(intptr_t native, char *into, size_t size) {
    return read((int)native, into, size);
}

static int64_t write_descriptor(intptr_t native, const char *bytes, size_t size) {
    return write((int)native, bytes, size);
}

static int close_descriptor(intptr_t native) { return close((int)native); }

#ifdef __wasi__

// With no other task to hold up, a read or a write may as well do the waiting.
static bool poll_descriptors(const intptr_t natives[3], bool writes, int milliseconds) {
    (void)natives;
    (void)writes;
    (void)milliseconds;
    return true;
}

#else

#include <poll.h>

// A descriptor that another task closes meanwhile costs no more than a needless try.
static bool poll_descriptors(const intptr_t natives[3], bool writes, int milliseconds) {
    struct pollfd watched[] = {
        {.fd = (int)natives[0], .events = writes ? POLLOUT : POLLIN},
        {.fd = (int)natives[1], .events = POLLIN},
        {.fd = (int)natives[2], .events = POLLIN},
    };
    return poll(watched, 3, milliseconds) > 0;
}

#endif

const TriDriver tri_file_driver = {read_descriptor, write_descriptor, close_descriptor,
                                   poll_descriptors};

// Pipes and sockets are made not to block.
const TriDriver tri_pipe_driver = {read_descriptor, write_descriptor, close_descriptor,
                                   poll_descriptors};

// A terminal or a FIFO may be shared with other processes, so its mode is left as it is.
static bool is_ready(intptr_t native, bool writes) {
    return poll_descriptors((intptr_t[]){native, TRI_NO_NATIVE, TRI_NO_NATIVE}, writes, 0);
}

static int64_t read_device(intptr_t native, char *into, size_t size) {
    return is_ready(native, false) ? read_descriptor(native, into, size) : tri_fail_with(EAGAIN);
}

static int64_t write_device(intptr_t native, const char *bytes, size_t size) {
    const size_t certain_room = 512;
    return is_ready(native, true)
               ? write_descriptor(native, bytes, size < certain_room ? size : certain_room)
               : tri_fail_with(EAGAIN);
}

const TriDriver tri_device_driver = {read_device, write_device, close_descriptor, poll_descriptors};

static int forget_child(intptr_t native) {
    (void)native;
    return 0;
}

static bool poll_outputs(const intptr_t natives[3], bool writes, int milliseconds) {
    return poll_descriptors((intptr_t[]){TRI_NO_NATIVE, natives[1], natives[2]}, writes,
                            milliseconds);
}

const TriDriver tri_child_driver = {.close = forget_child, .wait = poll_outputs};

#endif
