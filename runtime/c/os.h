// The intrinsics that reach outside the program. They are documented where the checker lists them.

#ifndef TRI_OS_H
#define TRI_OS_H

#include "tri.h"

// input.c

TriArray *tri_os_fetched(void);
int64_t tri_os_read_line(void);
int64_t tri_os_read_all(void);

// files.c

int64_t tri_os_read_file(TriArray *path);
int64_t tri_os_write_file(TriArray *path, const TriArray *bytes, int64_t append);
int64_t tri_os_remove_file(TriArray *path);
int64_t tri_os_rename(TriArray *from, TriArray *to);
int64_t tri_os_create_dir(TriArray *path);
int64_t tri_os_remove_dir(TriArray *path);
int64_t tri_os_read_dir(TriArray *path);
int64_t tri_os_is_dir(TriArray *path);
int64_t tri_os_file_metadata(TriArray *path, int64_t follows);
int64_t tri_os_file_set_mode(TriArray *path, int64_t mode);
int64_t tri_os_file_symlink(TriArray *target, TriArray *link);
int64_t tri_os_file_hard_link(TriArray *original, TriArray *link);
int64_t tri_os_file_read_link(TriArray *path);
int64_t tri_os_file_canonicalize(TriArray *path);
int64_t tri_os_file_remove_tree(TriArray *path);

// open_files.c

int64_t tri_os_file_open(TriArray *path, int64_t flags);
int64_t tri_os_file_status(int64_t handle);
int64_t tri_os_file_seek(int64_t handle, int64_t offset, int64_t origin);
int64_t tri_os_file_set_len(int64_t handle, int64_t length);
int64_t tri_os_file_sync(int64_t handle);

// streams.c

int64_t tri_os_stream_read(int64_t handle, int64_t least, int64_t most, int64_t is_line);
int64_t tri_os_stream_write(int64_t handle, const TriArray *bytes);
int64_t tri_os_stream_flush(int64_t handle);
int64_t tri_os_stream_set_timeout(int64_t handle, int64_t nanoseconds);
int64_t tri_os_stream_close(int64_t handle);

// children.c

int64_t tri_os_process_spawn(const TriArray *words, const TriArray *changes, TriArray *folder,
                             int64_t flags);
int64_t tri_os_process_wait(int64_t handle, int64_t blocks);
int64_t tri_os_process_kill(int64_t handle);

// tcp.c

int64_t tri_os_tcp_listen(TriArray *host, TriArray *port);
int64_t tri_os_tcp_connect(TriArray *host, TriArray *port, int64_t nanoseconds);
int64_t tri_os_tcp_accept(int64_t handle);
int64_t tri_os_tcp_address(int64_t handle, int64_t of_peer);
int64_t tri_os_tcp_shutdown(int64_t handle);

// process.c

int64_t tri_os_argument(int64_t index);
int64_t tri_os_variable(TriArray *name);
int64_t tri_os_sleep(int64_t nanoseconds);
int64_t tri_os_arch(void);
int64_t tri_os_name(void);

// Each system has its own.

int64_t tri_os_wall_clock(void);
int64_t tri_os_steady_clock(void);

#endif
