// Windows, whose names are UTF-16 and whose C streams change line ends unless told not to.

#include "internal.h"

#ifdef _WIN32

#include <windows.h>

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

// Memory that is used again by the next conversion into it.
typedef struct {
    void *text;
} Scratch;

static Scratch first_name, second_name, narrow_text;
static UINT former_input_page, former_output_page;

static void *resize(Scratch *scratch, size_t size) {
    scratch->text = realloc(scratch->text, size);
    if (scratch->text == NULL) {
        tri_panic_memory();
    }
    return scratch->text;
}

static const wchar_t *widen(Scratch *scratch, const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = resize(scratch, (size_t)length * sizeof(wchar_t));
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static char *narrow(Scratch *scratch, const wchar_t *wide) {
    int length = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = resize(scratch, (size_t)length);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, length, NULL, NULL);
    return text;
}

static const wchar_t *wide_name(const char *name) { return widen(&first_name, name); }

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
    tri_arguments = resize(&(Scratch){0}, (size_t)tri_argument_count * sizeof(char *));
    for (int index = 0; index < tri_argument_count; index++) {
        tri_arguments[index] = narrow(&(Scratch){0}, wide[index]);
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

int tri_system_open(const char *path, TriOpenMode mode) {
    static const int flags[] = {
        [TRI_READ] = _O_RDONLY,
        [TRI_REPLACE] = _O_WRONLY | _O_CREAT | _O_TRUNC,
        [TRI_APPEND] = _O_WRONLY | _O_CREAT | _O_APPEND,
    };
    return _wopen(wide_name(path), flags[mode] | _O_BINARY, _S_IREAD | _S_IWRITE);
}

static int fail_with(int error) {
    errno = error;
    return -1;
}

int tri_system_remove_file(const char *path) {
    return tri_system_is_dir(path) == 1 ? fail_with(EISDIR) : _wunlink(wide_name(path));
}

// Unlike _wrename, this replaces a file that exists.
int tri_system_rename(const char *from, const char *to) {
    if (MoveFileExW(wide_name(from), widen(&second_name, to), MOVEFILE_REPLACE_EXISTING)) {
        return 0;
    }
    DWORD error = GetLastError();
    bool is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
    return fail_with(is_missing ? ENOENT : error == ERROR_ACCESS_DENIED ? EACCES : EIO);
}

int tri_system_create_dir(const char *path) { return _wmkdir(wide_name(path)); }

int tri_system_remove_dir(const char *path) {
    return tri_system_is_dir(path) == 0 ? fail_with(ENOTDIR) : _wrmdir(wide_name(path));
}

int tri_system_read_dir(const char *path, void (*found)(const char *name)) {
    _WDIR *folder = _wopendir(wide_name(path));
    if (folder == NULL) {
        return -1;
    }
    const struct _wdirent *entry;
    while ((entry = _wreaddir(folder)) != NULL) {
        found(narrow(&narrow_text, entry->d_name));
    }
    return _wclosedir(folder);
}

int tri_system_is_dir(const char *path) {
    DWORD attributes = GetFileAttributesW(wide_name(path));
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        return fail_with(GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT);
    }
    return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

const char *tri_system_variable(const char *name) {
    const wchar_t *value = _wgetenv(wide_name(name));
    return value == NULL ? NULL : narrow(&narrow_text, value);
}

void tri_system_sleep(int64_t nanoseconds) {
    int64_t milliseconds = (nanoseconds - 1) / 1000000 + 1;
    for (; milliseconds > 0; milliseconds -= MAXLONG) {
        Sleep(milliseconds < MAXLONG ? (DWORD)milliseconds : MAXLONG);
    }
}

int64_t tri_os_wall_clock(void) {
    // Windows counts tenths of a microsecond since 1601.
    const int64_t ticks_until_1970 = INT64_C(116444736000000000);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - ticks_until_1970) * 100;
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
