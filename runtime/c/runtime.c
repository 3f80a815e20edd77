// The runtime is compiled as one unit, which makes it one object to build, check and link.

#define _DEFAULT_SOURCE
// Else glibc on a 32-bit target cannot see large files or inode numbers.
#define _FILE_OFFSET_BITS 64
// Else windows.h brings in an old winsock.h, which shuts out the new one.
#define WIN32_LEAN_AND_MEAN

#include "arrays.c"
#include "bare_metal.c"
#include "checking.c"
#include "children.c"
#include "deferred.c"
#include "errors.c"
#include "files.c"
#include "handles.c"
#include "input.c"
#include "large.c"
#include "memory.c"
#include "open_files.c"
#include "output.c"
#include "panic.c"
#include "posix.c"
#include "posix_children.c"
#include "posix_drivers.c"
#include "posix_files.c"
#include "process.c"
#include "start.c"
#include "streams.c"
#include "strings.c"
#include "tasks.c"
#include "tcp.c"
#include "windows.c"
#include "windows_children.c"
#include "windows_files.c"
#include "write_buffer.c"
