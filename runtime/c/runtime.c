// The runtime is compiled as one unit, which makes it one object to build, check and link.

#define _DEFAULT_SOURCE
// Else glibc on a 32-bit target cannot see large files or inode numbers.
#define _FILE_OFFSET_BITS 64

#include "arrays.c"
#include "checking.c"
#include "deferred.c"
#include "files.c"
#include "input.c"
#include "large.c"
#include "memory.c"
#include "output.c"
#include "panic.c"
#include "posix.c"
#include "process.c"
#include "start.c"
#include "strings.c"
#include "windows.c"
