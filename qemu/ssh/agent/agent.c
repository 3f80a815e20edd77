// Runs Trimaran's programs on a machine that it reaches over SSH, and leaves nothing behind.
//
// A shell cannot tell a signal from an exit code, pass every variable on, or find what a program
// has left running. So this program is built for the target and copied there for each connection.
// It reads requests from stdin and answers on stdout. `src/frame.rs` describes them.

#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#define _FILE_OFFSET_BITS 64

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "frames.c"

#include "files.c"
#include "program.c"
#include "supervisor.c"

// Trimaran pings more often than this. Silence means that the network is gone.
enum { SILENCE_SECONDS = 60, HEARTBEAT_MICROSECONDS = 5000000 };

typedef struct Job {
    uint32_t id;
    // Zero once it has been waited for.
    pid_t supervisor;
    // Takes the job's frames to its supervisor, which stops the program when this is closed.
    int control;
    struct Job *next;
} Job;

static Job *jobs;

static Job *find_job(uint32_t id) {
    Job *job = jobs;
    while (job && job->id != id)
        job = job->next;
    return job;
}

static void start_job(Frame *request) {
    int control[2];
    Job *job = malloc(sizeof *job);
    if (!job || open_pipe(control)) {
        free(job);
        send_failure(request->job, "cannot start a supervisor", "");
        return;
    }
    pid_t supervisor = fork();
    if (supervisor == 0) {
        close(control[1]);
        for (Job *other = jobs; other; other = other->next)
            close(other->control);
        supervise(request, control[0]);
        _exit(0);
    }
    if (supervisor < 0)
        send_failure(request->job, "cannot start a supervisor", "");
    close(control[0]);
    *job = (Job){request->job, supervisor < 0 ? 0 : supervisor, control[1], jobs};
    jobs = job;
}

static void stop_job(Job *job) {
    if (job && job->control >= 0) {
        close(job->control);
        job->control = -1;
    }
}

// Also forgets the jobs that both sides are done with.
static void reap_supervisors(void) {
    for (Job **link = &jobs; *link;) {
        Job *job = *link;
        int status;
        if (job->supervisor && waitpid(job->supervisor, &status, WNOHANG) == job->supervisor) {
            job->supervisor = 0;
            if (status != 0)
                send_text(FAILED, job->id, "its supervisor was killed");
        }
        if (!job->supervisor && job->control < 0) {
            *link = job->next;
            free(job);
        } else {
            link = &job->next;
        }
    }
}

static void stop_all_jobs(void) {
    while (jobs) {
        for (Job *job = jobs; job; job = job->next) {
            stop_job(job);
            // It may be stuck in a write to a connection that is gone.
            if (job->supervisor)
                kill(job->supervisor, SIGTERM);
        }
        poll(NULL, 0, 5);
        reap_supervisors();
    }
}

static void serve(Frame *request) {
    Job *job = find_job(request->job);
    switch (request->kind) {
    case RUN:
        start_job(request);
        break;
    case STDIN:
    case RECEIVED:
    case SIGNAL:
        if (job && job->control >= 0)
            write_frame(job->control, request->kind, job->id, request->body, request->length);
        break;
    case STOP:
        stop_job(job);
        break;
    case PING:
        break;
    default:
        // Reading a large tree takes as long as it takes.
        alarm(0);
        serve_file_request(request);
    }
}

static void greet(const char *folder) {
    struct utsname system;
    char greeting[8192];
    uname(&system);
    int length = snprintf(greeting, sizeof greeting, "%s%c%s %s %s", folder, 0, system.sysname,
                          system.release, system.machine);
    // The login shell may have printed something, so a mark says where the frames start.
    write_all(STDOUT_FILENO, MARK, strlen(MARK));
    send_frame(DONE, 0, greeting, length);
}

int main(int argc, char **argv) {
    char folder[4096];
    if (argc != 2 || chdir(argv[1]) || !getcwd(folder, sizeof folder))
        return 2;
    output_lock = open("lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (output_lock < 0)
        return 2;
    umask(022);
    stop_on_signals();
    adopt_orphans();
    greet(folder);

    Frame request = {0};
    int64_t last_heartbeat = microseconds();
    for (alarm(SILENCE_SECONDS); read_frame(STDIN_FILENO, &request); alarm(SILENCE_SECONDS)) {
        serve(&request);
        reap_supervisors();
        if (microseconds() - last_heartbeat > HEARTBEAT_MICROSECONDS) {
            send_frame(PING, 0, "", 0);
            last_heartbeat = microseconds();
        }
    }
    is_stopping = 1;
    stop_all_jobs();
    kill_orphans();
    remove_claimed_folders();
    remove_tree(folder);
    return 0;
}
