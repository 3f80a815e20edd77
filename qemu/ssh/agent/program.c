// Starts one program as a request describes it, and finds what it leaves behind.

extern char **environ;

typedef struct {
    const char *path;
    const char *folder;
    // Empty if Trimaran sends stdin as the program reads it.
    const char *stdin_path;
    int merges_stderr;
    // In bytes, or 0 to leave the limit as it is.
    int64_t stack;
    int64_t timeout_microseconds;
    char **arguments;
    char **variables;
} Program;

static char **next_list(Frame *request) {
    int64_t count = next_number(request);
    char **list = calloc(count + 1, sizeof *list);
    if (!list)
        abort();
    for (int64_t i = 0; i < count; i++)
        list[i] = next_field(request);
    return list;
}

static Program read_program(Frame *request) {
    Program program;
    program.path = next_field(request);
    program.folder = next_field(request);
    program.stdin_path = next_field(request);
    program.merges_stderr = next_number(request) != 0;
    program.stack = next_number(request);
    program.timeout_microseconds = next_number(request);
    program.arguments = next_list(request);
    program.variables = next_list(request);
    return program;
}

static int set_soft_limit(int resource, rlim_t value) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value;
    return setrlimit(resource, &limit);
}

// Returns only if it fails, with what it could not do.
static const char *become(const Program *program, const int streams[3]) {
    sigset_t none;
    setpgid(0, 0);
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    set_soft_limit(RLIMIT_CORE, 0);
    if (program->stack && set_soft_limit(RLIMIT_STACK, program->stack))
        return "the stack is over the hard limit (`ulimit -Hs`) for ";
    int input = *program->stdin_path ? open(program->stdin_path, O_RDONLY | O_CLOEXEC) : streams[0];
    if (input < 0)
        return "cannot open the stdin of ";
    if (chdir(program->folder))
        return "cannot enter the folder of ";
    dup2(input, STDIN_FILENO);
    dup2(streams[1], STDOUT_FILENO);
    dup2(streams[program->merges_stderr ? 1 : 2], STDERR_FILENO);
    environ = program->variables;
    if (!strchr(program->path, '/')) {
        execvp(program->path, program->arguments);
        return "cannot start ";
    }
    execv(program->path, program->arguments);
    int cause = errno, exists = access(program->path, F_OK) == 0;
    errno = cause;
    return cause == ENOENT && exists ? "there is no dynamic loader for " : "cannot start ";
}

// Gives its process id, which is also its group's, or says why not and gives -1.
static pid_t start_program(const Program *program, const int streams[3], uint32_t job) {
    // A child and its parent have their strings at the same addresses.
    struct {
        const char *action;
        int cause;
    } failure = {"cannot start ", 0};
    int report[2];
    pid_t pid = open_pipe(report) ? -1 : fork();
    if (pid == 0) {
        failure.action = become(program, streams);
        failure.cause = errno;
        write_all(report[1], (char *)&failure, sizeof failure);
        _exit(127);
    }
    if (pid > 0) {
        close(report[1]);
        if (!read_all(report[0], (char *)&failure, sizeof failure))
            return pid;
        waitpid(pid, NULL, 0);
        errno = failure.cause;
    }
    send_failure(job, failure.action, program->arguments[0]);
    return -1;
}

// From now on, a descendant whose parent dies becomes this process's child.
static void adopt_orphans(void) {
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
#endif
}

static int kill_children(void) {
    int count = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        char path[300], status[512] = "";
        int pid = atoi(entry->d_name), parent;
        snprintf(path, sizeof path, "/proc/%d/stat", pid);
        int fd = pid > 0 ? open(path, O_RDONLY) : -1;
        if (fd < 0)
            continue;
        // The parent follows the name, which may hold anything, and the state.
        char *name_end = read(fd, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
        close(fd);
        if (name_end && sscanf(name_end, ") %*c %d", &parent) == 1 && parent == getpid() &&
            kill(pid, SIGKILL) == 0) {
            waitpid(pid, NULL, 0);
            count++;
        }
    }
    if (processes)
        closedir(processes);
    return count;
}

// Each child that dies may hand on children of its own.
static void kill_orphans(void) {
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0 && kill_children() == 0)
            return;
    }
}

// Their numbers differ between architectures.
static const char *signal_name(int number) {
#define NAME(name)                                                                                 \
    if (number == name)                                                                            \
    return #name
    NAME(SIGHUP);
    NAME(SIGINT);
    NAME(SIGQUIT);
    NAME(SIGILL);
    NAME(SIGTRAP);
    NAME(SIGABRT);
    NAME(SIGBUS);
    NAME(SIGFPE);
    NAME(SIGKILL);
    NAME(SIGUSR1);
    NAME(SIGSEGV);
    NAME(SIGUSR2);
    NAME(SIGPIPE);
    NAME(SIGALRM);
    NAME(SIGTERM);
    NAME(SIGXCPU);
    NAME(SIGXFSZ);
    NAME(SIGVTALRM);
    NAME(SIGPROF);
    NAME(SIGIO);
    NAME(SIGSYS);
    return "";
}
