// Reads and writes frames: a kind, a job and a length, and then a body.

static const char MARK[] = "trimaran agent 1\n";

// The kinds of frame, as in `src/frame.rs`.
enum {
    CLAIM = 'c',
    MAKE_FOLDER = 'd',
    MAKE_PIPE = 'f',
    GET = 'g',
    STDIN = 'i',
    STOP = 'k',
    LINK = 'l',
    SIGNAL = 'n',
    PING = 'p',
    RUN = 'r',
    LIST = 's',
    WRITE = 'w',
    REMOVE = 'x',
    RECEIVED = 'a',
    STDOUT = '1',
    STDERR = '2',
    DONE = 'E',
    FAILED = 'F',
    ENTRY = 'N',
};

enum { HEADER_SIZE = 9, CHUNK_SIZE = 64 << 10 };

typedef struct {
    char kind;
    uint32_t job;
    uint32_t length;
    // Has a NUL after its `length` bytes.
    char *body;
    // How much of the body `next_field` has given.
    uint32_t taken;
} Frame;

static volatile sig_atomic_t is_stopping;

// The agent and its supervisors share stdout, and hold a lock on this file while they write to it.
static int output_lock;

static void note_stop(int number) {
    (void)number;
    is_stopping = 1;
}

// The handler does not restart system calls, so it ends any wait.
static void handle_signal(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, NULL);
}

static void stop_on_signals(void) {
    int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGALRM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        handle_signal(numbers[i], note_stop);
    signal(SIGPIPE, SIG_IGN);
}

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int open_pipe(int ends[2]) {
    return pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) || fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static int read_all(int fd, char *bytes, size_t length) {
    while (length > 0 && !is_stopping) {
        ssize_t count = read(fd, bytes, length);
        if (count > 0)
            bytes += count, length -= count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    return length == 0;
}

static int write_all(int fd, const char *bytes, size_t length) {
    while (length > 0 && !is_stopping) {
        ssize_t count = write(fd, bytes, length);
        if (count >= 0)
            bytes += count, length -= count;
        else if (errno != EINTR)
            break;
    }
    return length == 0;
}

static uint32_t number_at(const char *bytes) {
    uint32_t number = 0;
    for (int i = 0; i < 4; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

// Gives 0 at the end of the stream.
static int read_frame(int fd, Frame *frame) {
    char header[HEADER_SIZE];
    if (!read_all(fd, header, sizeof header))
        return 0;
    uint32_t length = number_at(header + 5);
    free(frame->body);
    *frame = (Frame){header[0], number_at(header + 1), length, malloc((size_t)length + 1), 0};
    if (!frame->body)
        return 0;
    frame->body[length] = 0;
    return read_all(fd, frame->body, length);
}

static char *next_field(Frame *frame) {
    char *field = frame->body + frame->taken;
    frame->taken += strlen(field);
    frame->taken += frame->taken < frame->length;
    return field;
}

static int64_t next_number(Frame *frame) { return strtoll(next_field(frame), NULL, 10); }

static void write_frame(int fd, char kind, uint32_t job, const char *body, uint32_t length) {
    char header[HEADER_SIZE] = {kind};
    for (int i = 0; i < 4; i++) {
        header[1 + i] = (char)(job >> (24 - 8 * i));
        header[5 + i] = (char)(length >> (24 - 8 * i));
    }
    if (write_all(fd, header, sizeof header))
        write_all(fd, body, length);
}

static void send_frame(char kind, uint32_t job, const char *body, uint32_t length) {
    struct flock lock = {.l_type = F_WRLCK};
    while (!is_stopping && fcntl(output_lock, F_SETLKW, &lock))
        is_stopping |= errno != EINTR;
    write_frame(STDOUT_FILENO, kind, job, body, length);
    lock.l_type = F_UNLCK;
    fcntl(output_lock, F_SETLK, &lock);
}

static void send_text(char kind, uint32_t job, const char *text) {
    send_frame(kind, job, text, strlen(text));
}

// Says what could not be done to what, with `errno` as the cause. Job 0 is the whole connection.
static void send_failure(uint32_t job, const char *action, const char *object) {
    char text[8192];
    snprintf(text, sizeof text, "%s%s: %s", action, object, strerror(errno));
    send_text(FAILED, job, text);
}
