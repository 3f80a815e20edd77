// A process that runs one program, passes its streams on, and says how it ended.

// How much output may be on its way, and how long a program has between SIGTERM and SIGKILL.
enum { WINDOW = 1 << 20, GRACE_MILLISECONDS = 300 };

typedef struct {
    uint32_t job;
    pid_t pid;
    int control;
    // The program's stdout and stderr, or -1 once they have ended.
    int outputs[2];
    int64_t unconfirmed_output;

    // Both ends of its stdin, and the frame that is being written there.
    int input[2];
    Frame pending;
    int owes_receipt;
    int64_t written;
} Supervision;

// Becomes readable when a child ends.
static int child_alarm[2];

static void note_child(int number) {
    int saved = errno;
    ssize_t ignored = write(child_alarm[1], &number, 1);
    (void)ignored;
    errno = saved;
}

// It is not reaped, so that its number cannot pass to another process.
static int has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid;
}

// Gives 0 if there was nothing to read.
static int pass_output(Supervision *self, int stream) {
    static char chunk[CHUNK_SIZE];
    ssize_t count = read(self->outputs[stream], chunk, sizeof chunk);
    if (count == 0)
        self->outputs[stream] = -1;
    if (count <= 0)
        return 0;
    self->unconfirmed_output += count;
    send_frame(stream == 0 ? STDOUT : STDERR, self->job, chunk, count);
    return count;
}

// A terminal sends Ctrl-C and Ctrl-\ to the whole group, and a shell or `system` counts on that.
static void pass_signal(pid_t pid, const char *name) {
    for (int number = 1; number < 32; number++) {
        if (strcmp(signal_name(number), name) == 0)
            kill(number == SIGINT || number == SIGQUIT ? -pid : pid, number);
    }
}

// Gives 0 if Trimaran has stopped the job.
static int take_control_frame(Supervision *self) {
    Frame frame = {0};
    if (!read_frame(self->control, &frame))
        return 0;
    if (frame.kind == RECEIVED) {
        self->unconfirmed_output -= next_number(&frame);
        free(frame.body);
    } else if (frame.kind == SIGNAL) {
        pass_signal(self->pid, frame.body);
        free(frame.body);
    } else if (frame.length == 0) {
        close(self->input[1]);
    } else {
        free(self->pending.body);
        self->pending = frame;
        self->owes_receipt = 1;
    }
    return 1;
}

// The first receipt waits until the program reads. Until then Trimaran has only peeked at its own
// stdin, so a program that reads none takes none from the script that started it.
static void feed_input(Supervision *self) {
    Frame *pending = &self->pending;
    int unread = 0;
    if (!self->owes_receipt)
        return;
    ssize_t count =
        write(self->input[1], pending->body + pending->taken, pending->length - pending->taken);
    if (count > 0) {
        pending->taken += count;
        self->written += count;
    }
    ioctl(self->input[0], FIONREAD, &unread);
    if (pending->taken == pending->length && unread < self->written) {
        self->owes_receipt = 0;
        send_text(RECEIVED, self->job, "");
    }
}

// Gives 1 if the program ends before the deadline, and before the job is stopped.
static int watch(Supervision *self, int64_t deadline) {
    while (!has_ended(self->pid)) {
        int64_t wait = (deadline - microseconds() + 999) / 1000;
        if (wait <= 0 || is_stopping)
            return 0;
        int has_room = self->unconfirmed_output < WINDOW;
        int has_input = self->pending.taken < self->pending.length;
        // Nothing announces that a program has read from a pipe.
        int longest = self->owes_receipt && !has_input ? 2 : 1000;
        struct pollfd fds[] = {
            {has_room ? self->outputs[0] : -1, POLLIN, 0},
            {has_room ? self->outputs[1] : -1, POLLIN, 0},
            {self->control, POLLIN, 0},
            {child_alarm[0], POLLIN, 0},
            {has_input ? self->input[1] : -1, POLLOUT, 0},
        };
        char drained[64];
        poll(fds, sizeof fds / sizeof *fds, wait < longest ? wait : longest);
        for (int stream = 0; stream < 2; stream++) {
            if (fds[stream].revents)
                pass_output(self, stream);
        }
        if (fds[2].revents && !take_control_frame(self))
            return 0;
        if (fds[3].revents && read(child_alarm[0], drained, sizeof drained) < 0)
            continue;
        feed_input(self);
    }
    feed_input(self);
    return 1;
}

static void ask_to_end(pid_t pid) {
    kill(-pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MILLISECONDS && !has_ended(pid); waited += 5)
        poll(NULL, 0, 5);
}

static void send_ending(uint32_t job, int has_timed_out, int status, int64_t elapsed) {
    char ending[128];
    const char *how = has_timed_out ? "timeout" : WIFSIGNALED(status) ? "signal" : "exit";
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    int length = snprintf(ending, sizeof ending, "%s%c%d%c%s%c%lld", how, 0, number, 0,
                          signal_name(number), 0, (long long)elapsed);
    send_frame(DONE, job, ending, length);
}

static void supervise(Frame *request, int control) {
    Program program = read_program(request);
    Supervision self = {.job = request->job, .control = control};
    int out[2], err[2];
    if (open_pipe(self.input) || open_pipe(out) || open_pipe(err) || open_pipe(child_alarm)) {
        send_failure(self.job, "cannot make pipes for ", program.arguments[0]);
        return;
    }
    int own_ends[] = {self.input[1], out[0], err[0], child_alarm[0], child_alarm[1]};
    for (size_t i = 0; i < sizeof own_ends / sizeof *own_ends; i++)
        fcntl(own_ends[i], F_SETFL, O_NONBLOCK);
    self.outputs[0] = out[0];
    self.outputs[1] = err[0];
    adopt_orphans();
    handle_signal(SIGCHLD, note_child);

    int64_t started = microseconds(), deadline = started + program.timeout_microseconds;
    self.pid = start_program(&program, (int[]){self.input[0], out[1], err[1]}, self.job);
    if (self.pid < 0)
        return;
    close(out[1]);
    close(err[1]);
    int has_ended_itself = watch(&self, deadline), status = 0;
    int64_t ended = microseconds();
    if (!has_ended_itself)
        ask_to_end(self.pid);
    kill(-self.pid, SIGKILL);
    kill(self.pid, SIGKILL);
    while (waitpid(self.pid, &status, 0) < 0 && errno == EINTR) {
    }
    kill_orphans();

    // A process that could not be killed may write for ever, but no pipe holds more than this.
    for (int stream = 0; stream < 2; stream++) {
        for (int left = WINDOW, count = 1; left > 0 && count > 0; left -= count)
            count = pass_output(&self, stream);
    }
    if (has_ended_itself || ended >= deadline) {
        send_ending(self.job, !has_ended_itself, status, ended - started);
    } else {
        is_stopping = 0;
        alarm(1);
        send_text(FAILED, self.job, "its supervisor was told to stop");
    }
}
