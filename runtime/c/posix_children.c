// The child processes of Linux and macOS.
//
// They are forked, since glibc's posix_spawn cannot report a missing program under QEMU.

#include "system.h"

#if !defined(_WIN32) && TRI_WITH_CHILDREN

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

// A growing array that ends with NULL, as exec takes.
typedef struct {
    char **items;
    size_t count;
} Pointers;

static void push_pointer(Pointers *list, const char *item) {
    // The room doubles whenever the count reaches a power of two.
    if ((list->count & (list->count - 1)) == 0) {
        list->items = tri_reallocate(list->items, (2 * list->count + 1) * sizeof(char *));
    }
    list->items[list->count++] = (char *)item;
}

static char **child_arguments(TriList words) {
    Pointers arguments = {0};
    for (const char *word = words.start; word < words.end; word += strlen(word) + 1) {
        push_pointer(&arguments, word);
    }
    push_pointer(&arguments, NULL);
    return arguments.items;
}

static bool is_changed(const char *variable, TriList changes) {
    size_t size = strcspn(variable, "=");
    for (const char *change = changes.start; change < changes.end; change += strlen(change) + 1) {
        if (strcspn(change, "=") == size && memcmp(change, variable, size) == 0) {
            return true;
        }
    }
    return false;
}

static int compare_names(const void *left, const void *right) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t a_size = strcspn(a, "="), b_size = strcspn(b, "=");
    int order = memcmp(a, b, a_size < b_size ? a_size : b_size);
    return order != 0 ? order : (a_size > b_size) - (a_size < b_size);
}

// They are sorted by name, as in the interpreter, since a child can see their order.
static char **child_variables(const TriCommand *command) {
    Pointers variables = {0};
    TriList changes = command->changes;
    for (char **own = environ; !command->clears_variables && *own != NULL; own++) {
        if (!is_changed(*own, changes)) {
            push_pointer(&variables, *own);
        }
    }
    for (const char *change = changes.start; change < changes.end; change += strlen(change) + 1) {
        if (strchr(change, '=') != NULL) {
            push_pointer(&variables, change);
        }
    }
    push_pointer(&variables, NULL);
    qsort(variables.items, variables.count - 1, sizeof(char *), compare_names);
    return variables.items;
}

static void close_if_open(int *descriptor) {
    int error = errno;
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
    errno = error;
}

// Gives in its place one that exec closes, and that is none of the three standard ones.
static int set_aside(int descriptor) {
    int copy = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    close_if_open(&descriptor);
    return copy;
}

static bool open_pipe(int *reader, int *writer) {
    int ends[2];
    if (pipe(ends) < 0) {
        return false;
    }
    *reader = set_aside(ends[0]);
    *writer = set_aside(ends[1]);
    return *reader >= 0 && *writer >= 0;
}

// The two sides of a child's streams, and last of a pipe on which it tells why it cannot start.
typedef struct {
    int ours[4], theirs[4];
} ChildEnds;

enum { FAILURE_PIPE = 3 };

static bool open_stream(TriStdio stdio, int stream, ChildEnds *ends) {
    int *ours = &ends->ours[stream], *theirs = &ends->theirs[stream];
    switch (stdio) {
    case TRI_PIPED:
        return (stream == TRI_STDIN ? open_pipe(theirs, ours) : open_pipe(ours, theirs)) &&
               fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
    case TRI_DISCARDED:
        return (*theirs = set_aside(open("/dev/null", O_RDWR))) >= 0;
    default:
        return true;
    }
}

// Other threads are gone from this copy of the process, so it takes no lock and no memory.
static _Noreturn void become_child(const char *folder, const int theirs[4], char **arguments,
                                   char **variables) {
    bool is_ready = folder[0] == '\0' || chdir(folder) == 0;
    for (int stream = 0; stream < 3 && is_ready; stream++) {
        is_ready = theirs[stream] < 0 || dup2(theirs[stream], stream) >= 0;
    }
    if (is_ready) {
        signal(SIGPIPE, SIG_DFL);
        environ = variables;
        execvp(arguments[0], arguments);
    }
    int error = errno;
    tri_write_all(theirs[FAILURE_PIPE], (const char *)&error, sizeof error);
    _exit(127);
}

static pid_t start_child(const TriCommand *command, ChildEnds *ends) {
    char **arguments = child_arguments(command->words);
    char **variables = child_variables(command);
    pid_t child = fork();
    if (child == 0) {
        become_child(command->folder, ends->theirs, arguments, variables);
    }
    int error = errno;
    free(arguments);
    free(variables);
    if (child < 0) {
        return tri_fail_with(error);
    }

    close_if_open(&ends->theirs[FAILURE_PIPE]);
    ssize_t size;
    do {
        size = read(ends->ours[FAILURE_PIPE], &error, sizeof error);
    } while (size < 0 && errno == EINTR);
    if (size <= 0) {
        return child;
    }
    waitpid(child, NULL, 0);
    return tri_fail_with(error);
}

int tri_system_spawn(const TriCommand *command, TriSpawned *child) {
    ChildEnds ends = {{-1, -1, -1, -1}, {-1, -1, -1, -1}};
    bool is_open = open_pipe(&ends.ours[FAILURE_PIPE], &ends.theirs[FAILURE_PIPE]);
    for (int stream = 0; stream < 3 && is_open; stream++) {
        is_open = open_stream(command->streams[stream], stream, &ends);
    }
    pid_t id = is_open ? start_child(command, &ends) : -1;
    for (int index = 0; index < 4; index++) {
        close_if_open(&ends.theirs[index]);
        if (id < 0 || index == FAILURE_PIPE) {
            close_if_open(&ends.ours[index]);
        }
    }
    *child = (TriSpawned){id, id, {ends.ours[0], ends.ours[1], ends.ours[2]}};
    return id < 0 ? -1 : 0;
}

int64_t tri_system_reap(intptr_t process) {
    int status;
    pid_t ended = waitpid((pid_t)process, &status, WNOHANG);
    if (ended <= 0) {
        return ended == 0 ? tri_fail_with(EAGAIN) : -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : TRI_SIGNALLED + WTERMSIG(status);
}

int tri_system_kill(intptr_t process) { return kill((pid_t)process, SIGKILL); }

#endif
