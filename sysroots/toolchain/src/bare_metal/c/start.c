// The one unit that the start code is compiled as.

#define _DEFAULT_SOURCE

#include "command_line.c"
#include "ending.c"
#include "files.c"
#include "memory.c"
#include "streams.c"

#if defined(__aarch64__)
#include "aarch64.c"
#elif defined(__riscv)
#include "riscv64.c"
#else
#include "thumbv7m.c"
#endif
