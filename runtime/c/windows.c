// Windows, whose names are UTF-16 and whose C streams change line ends unless told not to.

#include "internal.h"

#ifdef _WIN32

#include "windows_text.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

static UINT former_input_page, former_output_page;

// Gives the text in `memory`, which is null or from an earlier call.
static char *narrow_on_heap(char *memory, const wchar_t *wide) {
    return narrow(tri_reallocate(memory, 3 * wcslen(wide) + 1), wide);
}

static void restore_console(void) {
    SetConsoleCP(former_input_page);
    SetConsoleOutputCP(former_output_page);
}

// The arguments of main are in the system's code page, which cannot spell everything.
void tri_system_start(int argc, char **argv) {
    (void)argc;
    (void)argv;
    for (int file = TRI_STDIN; file <= TRI_STDERR; file++) {
        _setmode(file, _O_BINARY);
    }
    former_input_page = GetConsoleCP();
    former_output_page = GetConsoleOutputCP();
    SetConsoleCP(CP_UTF8);
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);

    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &tri_argument_count);
    if (wide == NULL) {
        tri_panic_memory();
    }
    tri_arguments = tri_reallocate(NULL, (size_t)tri_argument_count * sizeof(char *));
    for (int index = 0; index < tri_argument_count; index++) {
        tri_arguments[index] = narrow_on_heap(NULL, wide[index]);
    }
    LocalFree(wide);
}

static DWORD WINAPI start_thread(void *run) {
    (*(void (**)(void))run)();
    return 0;
}

void tri_system_run_on_stack(size_t size, void (*run)(void)) {
    HANDLE thread =
        CreateThread(NULL, size, start_thread, &run, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread != NULL) {
        WaitForSingleObject(thread, INFINITE);
    }
}

// The C library reports a pipe that is being closed as EINVAL.
int64_t tri_system_write_error(int file) {
    int64_t error = tri_outcome(-1);
    bool is_pipe = GetFileType((HANDLE)_get_osfhandle(file)) == FILE_TYPE_PIPE;
    return is_pipe ? TRI_BROKEN_PIPE : error;
}

const char *tri_system_variable(const char *name) {
    static TRI_PER_THREAD char *text;
    TriWide wide;
    const wchar_t *value = widen(wide, name) ? _wgetenv(wide) : NULL;
    return value == NULL ? NULL : (text = narrow_on_heap(text, value));
}

void tri_system_sleep(int64_t nanoseconds) {
    int64_t milliseconds = (nanoseconds - 1) / 1000000 + 1;
    for (; milliseconds > 0; milliseconds -= MAXLONG) {
        Sleep(milliseconds < MAXLONG ? (DWORD)milliseconds : MAXLONG);
    }
}

int64_t tri_os_wall_clock(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return nanoseconds_since_1970(now);
}

int64_t tri_os_steady_clock(void) {
    const int64_t second = 1000000000;
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * second +
           ticks.QuadPart % rate.QuadPart * second / rate.QuadPart;
}

#endif
