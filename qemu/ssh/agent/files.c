// Writes, lists, reads and removes files. Every path is absolute.

typedef struct Claim {
    char *path;
    struct Claim *next;
} Claim;

// The folders that were made outside the agent's own.
static Claim *claims;

// Calls `visit` with the path of each entry of a folder. Gives 0 if it cannot be read.
static int each_entry(const char *path, void (*visit)(const char *, uint32_t), uint32_t job) {
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        char *inner;
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") &&
            asprintf(&inner, "%s/%s", path, entry->d_name) >= 0) {
            visit(inner, job);
            free(inner);
        }
    }
    closedir(folder);
    return 1;
}

static void remove_entry(const char *path, uint32_t job) {
    struct stat status;
    if (lstat(path, &status))
        return;
    if (!S_ISDIR(status.st_mode)) {
        unlink(path);
        return;
    }
    chmod(path, 0700);
    each_entry(path, remove_entry, job);
    rmdir(path);
}

// Follows no link, and minds no permission that a program has taken away.
static void remove_tree(const char *path) { remove_entry(path, 0); }

static void remove_claimed_folders(void) {
    for (Claim *claim = claims; claim; claim = claim->next)
        remove_tree(claim->path);
}

static void claim_folder(Frame *request) {
    char *path = next_field(request);
    Claim *claim = malloc(sizeof *claim);
    if (claim && (claim->path = strdup(path)) && mkdir(path, 0700) == 0) {
        claim->next = claims;
        claims = claim;
        send_text(DONE, request->job, "made");
    } else if (errno == EEXIST) {
        send_text(DONE, request->job, "found");
    } else {
        send_failure(request->job, "cannot make ", path);
    }
}

// Each of the next four gives 0 if it fails.

static int make_folders(char *path) {
    char *slash = strrchr(path, '/');
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return 1;
    if (errno != ENOENT || !slash || slash == path)
        return 0;
    *slash = 0;
    int has_parent = make_folders(path);
    *slash = '/';
    return has_parent && mkdir(path, 0777) == 0;
}

static int make_link(const char *path, const char *target) {
    remove_tree(path);
    return symlink(target, path) == 0;
}

static int make_pipe(const char *path, mode_t mode) {
    remove_tree(path);
    return mkfifo(path, 0600) == 0 && chmod(path, mode) == 0;
}

static int write_part(const char *path, Frame *request) {
    int64_t offset = next_number(request), mode = next_number(request);
    struct timespec time = {.tv_sec = next_number(request)}, times[] = {time, time};
    if (offset == 0)
        remove_tree(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (fd < 0)
        return 0;
    int is_written =
        write_all(fd, request->body + request->taken, request->length - request->taken);
    if (is_written && mode >= 0)
        is_written = fchmod(fd, mode) == 0 && futimens(fd, times) == 0;
    return close(fd) == 0 && is_written;
}

// What is not listed counts as removed, so any other cause has to be told.
static void send_unreadable(const char *path, uint32_t job) {
    char *entry;
    if (errno == ENOENT || errno == ENOTDIR)
        return;
    int length = asprintf(&entry, "%s%c?", path, 0);
    if (length < 0) {
        send_failure(job, "cannot list ", path);
        return;
    }
    send_frame(ENTRY, job, entry, length);
    free(entry);
}

// Gives 0 for what cannot be copied, such as a socket.
static char kind_of(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFREG:
        return 'f';
    case S_IFDIR:
        return 'd';
    case S_IFLNK:
        return 'l';
    case S_IFIFO:
        return 'p';
    default:
        return 0;
    }
}

static void list_tree(const char *path, uint32_t job) {
    struct stat status;
    char target[4096] = "", *entry;
    if (lstat(path, &status)) {
        send_unreadable(path, job);
        return;
    }
    char kind = kind_of(status.st_mode);
    if (!kind)
        return;
    if (kind == 'l' && readlink(path, target, sizeof target - 1) < 0) {
        send_unreadable(path, job);
        return;
    }
#ifdef __APPLE__
    struct timespec time = status.st_mtimespec;
#else
    struct timespec time = status.st_mtim;
#endif
    int length = asprintf(&entry, "%s%c%c%c%d%c%lld%c%lld%c%ld%c%s", path, 0, kind, 0,
                          (int)(status.st_mode & 0777), 0, (long long)status.st_size, 0,
                          (long long)time.tv_sec, 0, (long)time.tv_nsec, 0, target);
    if (length < 0) {
        send_failure(job, "cannot list ", path);
        return;
    }
    send_frame(ENTRY, job, entry, length);
    free(entry);
    if (kind == 'd' && !each_entry(path, list_tree, job))
        send_unreadable(path, job);
}

static void send_file(const char *path, uint32_t job) {
    static char chunk[CHUNK_SIZE];
    ssize_t count = -1;
    int fd = open(path, O_RDONLY);
    while (fd >= 0 && !is_stopping && (count = read(fd, chunk, sizeof chunk)) > 0)
        send_frame(STDOUT, job, chunk, count);
    if (count == 0)
        send_text(DONE, job, "");
    else if (errno == ENOENT || errno == EACCES)
        send_text(DONE, job, "unreadable");
    else
        send_failure(job, "cannot read ", path);
    if (fd >= 0)
        close(fd);
}

static void serve_file_request(Frame *request) {
    if (request->kind == CLAIM) {
        claim_folder(request);
        return;
    }
    char *path = next_field(request);
    int is_written = 1;
    switch (request->kind) {
    case MAKE_FOLDER:
        is_written = make_folders(path);
        mode_t mode = next_number(request);
        if (is_written && mode)
            chmod(path, mode);
        break;
    case LINK:
        is_written = make_link(path, next_field(request));
        break;
    case MAKE_PIPE:
        is_written = make_pipe(path, next_number(request));
        break;
    case WRITE:
        is_written = write_part(path, request);
        break;
    case REMOVE:
        remove_tree(path);
        break;
    case LIST:
        list_tree(path, request->job);
        send_text(DONE, request->job, "");
        break;
    case GET:
        send_file(path, request->job);
        break;
    }
    // Nobody waits for a write, and no later run could be trusted after one that failed.
    if (!is_written) {
        send_failure(0, "cannot write ", path);
        is_stopping = 1;
    }
}
