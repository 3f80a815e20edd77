// What a program can ask about itself and where it runs.

#include "internal.h"
#include "machine.h"

#include <stdlib.h>
#include <string.h>

#if defined(__linux__)
#define SYSTEM "linux"
#elif defined(_WIN32)
#define SYSTEM "windows"
#elif defined(__APPLE__)
#define SYSTEM "macos"
#elif defined(__wasi__)
#define SYSTEM "wasi"
#else
#define SYSTEM "none"
#endif

int tri_argument_count;
char **tri_arguments;

// The name is then taken off the arguments, so that a test sees none.
int64_t tri_is_chosen_test(TriArray *name) {
    if (tri_argument_count != 2 || strcmp(tri_arguments[1], tri_c_string(name)) != 0) {
        return false;
    }
    tri_argument_count = 1;
    return true;
}

void tri_no_such_test(void) {
    tri_report_text("error: the one argument must be the name of a test\n");
    exit(TRI_EXIT_USAGE);
}

int64_t tri_os_argument(int64_t index) {
    return tri_fetch_text(index >= 0 && index < tri_argument_count ? tri_arguments[index] : NULL);
}

int64_t tri_os_variable(TriArray *name) {
    const char *key = tri_c_string(name);
    // C libraries disagree on what such names find.
    bool is_valid = key != NULL && key[0] != '\0' && strchr(key, '=') == NULL;
    return tri_fetch_text(is_valid ? tri_system_variable(key) : NULL);
}

int64_t tri_os_sleep(int64_t nanoseconds) {
    tri_update_files();
    tri_flush_quietly();
    if (nanoseconds > 0) {
        tri_system_sleep(nanoseconds);
    }
    return 0;
}

int64_t tri_os_arch(void) { return tri_fetch_text(TRI_ARCH); }

int64_t tri_os_name(void) { return tri_fetch_text(SYSTEM); }

void *tri_ptr_null(void) { return NULL; }

int64_t tri_ptr_is_null(const void *pointer) { return pointer == NULL; }
