// What the files of the system layer share: files, pipes, sockets and child processes.

#ifndef TRI_SYSTEM_H
#define TRI_SYSTEM_H

#include "internal.h"
#include "machine.h"

// Most programs use neither, and every link would still read their parts of the C library. A
// recorder wraps every intrinsic, and so needs them all.
#if defined(TRI_NO_TCP_OR_CHILDREN) && !defined(TRI_RECORDING)
#define TRI_WITH_TCP 0
#define TRI_WITH_CHILDREN 0
#else
#define TRI_WITH_TCP TRI_HAS_NETWORK
#define TRI_WITH_CHILDREN TRI_HAS_PROCESSES
#endif

// Something that is open. A program holds only its handle, a number that is never given out again.

// How to use what the system has opened. None of these but `wait` waits for another process: they
// fail with EAGAIN instead. A failure is -1 with errno set.
typedef struct {
    int64_t (*read)(intptr_t native, char *into, size_t size);
    int64_t (*write)(intptr_t native, const char *bytes, size_t size);
    int (*close)(intptr_t native);
    // Waits until the first can be read or written, or another can be read, and says whether one
    // can. It may give up early, and skips any that is TRI_NO_NATIVE.
    bool (*wait)(const intptr_t natives[3], bool writes, int milliseconds);
} TriDriver;

enum { TRI_NO_NATIVE = -1 };

typedef enum { TRI_REGULAR_FILE, TRI_DEVICE, TRI_PIPE, TRI_SOCKET, TRI_CHILD } TriResourceKind;

// Bytes that have been read from the system, and not yet by the program.
typedef struct {
    char *bytes;
    size_t start, end, capacity;
    // How many at the start are known to hold no line end.
    size_t searched;
} TriUnread;

typedef struct {
    int64_t handle;
    TriResourceKind kind;
    const TriDriver *driver;
    // A descriptor, a socket or a process. TRI_NO_NATIVE once a pipe or a child has ended.
    intptr_t native;
    bool can_read, can_write;
    TriUnread unread;
    // How many nanoseconds a call may wait with nothing happening. Zero is for ever.
    int64_t timeout;
    // For a child and its pipes: the handles of its stdout and stderr, or zero.
    int64_t outputs[2];
    // For a child that has ended, how it did.
    int64_t status;
    // For a regular file: its name, and how a buffered write failed, until the program is told.
    char *path;
    int64_t unreported_error;
} TriResource;

// handles.c. One lock guards every resource. A pointer to one is good only while that is held.

void tri_lock_resources(void);
// Gives `outcome`, so that a function can end with it.
int64_t tri_unlock_resources(int64_t outcome);
// The resource can be read and written, and is otherwise blank.
TriResource *tri_add_resource(TriResourceKind kind, const TriDriver *driver, intptr_t native);
// Null if it has been closed.
TriResource *tri_find_resource(int64_t handle);
// Closes it, and gives the error of that.
int64_t tri_remove_resource(TriResource *resource);
// Null after the last.
TriResource *tri_next_resource(size_t *cursor);
// As realloc, but panics.
void *tri_reallocate(void *memory, size_t size);

// write_buffer.c. All need the lock.

int64_t tri_buffer_write(TriResource *file, const char *bytes, size_t size);
void tri_empty_write_buffer(void);
// Empties the buffer, and gives an error of this resource that the program has not been told of.
int64_t tri_settle(TriResource *resource);

// streams.c

// A child whose output is not read stops, and would never do what is being waited for. This reads
// some of each output that belongs with a child or its pipe, and says whether there was any.
bool tri_read_outputs(const TriResource *resource);
// Lets go of the lock while it waits a little for the resource, which must then be found again.
// `idle_since` is on the steady clock, or negative before the first wait. Gives 0 or TRI_TIMED_OUT.
int64_t tri_await(TriResource *resource, bool writes, int64_t *idle_since);
// Moves a regular file back to where the program has read to.
int64_t tri_forget_unread(TriResource *file);

// files.c

// As `os_file_metadata` fetches it.
typedef struct {
    int64_t kind, length, modified, mode, links, device, inode;
} TriMetadata;

enum { TRI_IS_FILE, TRI_IS_FOLDER, TRI_IS_LINK, TRI_IS_SPECIAL };

// The flags of `os_file_open`.
enum {
    TRI_READ = 1,
    TRI_WRITE = 2,
    TRI_APPEND = 4,
    TRI_CREATE = 8,
    TRI_TRUNCATE = 16,
    TRI_EXCLUSIVE = 32,
};

// Gives a file descriptor, or an error.
int64_t tri_open_descriptor(TriArray *path, int flags);
int64_t tri_fetch_metadata(const TriMetadata *metadata);

// errors.c

// Sets errno, and gives -1.
int tri_fail_with(int error);

// children.c

typedef enum { TRI_INHERITED, TRI_PIPED, TRI_DISCARDED } TriStdio;

// Strings that each end with a NUL, one after the other.
typedef struct {
    const char *start, *end;
} TriList;

typedef struct {
    // The program, then its arguments.
    TriList words;
    // `NAME=value` sets a variable and `NAME` removes it. No name comes twice.
    TriList changes;
    bool clears_variables;
    // Empty for the current one.
    const char *folder;
    TriStdio streams[3];
} TriCommand;

typedef struct {
    intptr_t process;
    int64_t id;
    // This process's end of each stream that is piped.
    intptr_t pipes[3];
} TriSpawned;

// Added to the number of the signal that ended a child.
#define TRI_SIGNALLED (INT64_C(1) << 32)

// Each system has its own of the following. A failure is -1 with errno set.

extern const TriDriver tri_file_driver, tri_device_driver, tri_pipe_driver, tri_child_driver;

int tri_system_open(const char *path, int flags);
int tri_system_remove_file(const char *path);
int tri_system_rename(const char *from, const char *to);
int tri_system_create_dir(const char *path);
int tri_system_remove_dir(const char *path);
int tri_system_remove_tree(const char *path);
int tri_system_read_dir(const char *path, void (*found)(const char *name));
int tri_system_is_dir(const char *path);
int tri_system_metadata(const char *path, bool follows, TriMetadata *metadata);
int tri_system_status(int file, TriMetadata *metadata);
int tri_system_set_mode(const char *path, int mode);
int tri_system_set_length(int file, int64_t length);
int tri_system_sync(int file);
int tri_system_symlink(const char *target, const char *link);
int tri_system_hard_link(const char *original, const char *link);
// These two fetch a path.
int tri_system_read_link(const char *path);
int tri_system_canonicalize(const char *path);

int tri_system_spawn(const TriCommand *command, TriSpawned *child);
// Gives how the process ended, and forgets it. Fails with EAGAIN while it runs.
int64_t tri_system_reap(intptr_t process);
int tri_system_kill(intptr_t process);

#endif
