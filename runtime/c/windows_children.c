// The child processes of Windows.

#include "system.h"

#if defined(_WIN32) && TRI_WITH_CHILDREN

#include "windows_text.h"

#include <stdlib.h>
#include <string.h>

enum { PIPE_SIZE = 1 << 20, KILLED_EXIT_CODE = 1 };

static int64_t read_pipe(intptr_t native, char *into, size_t size) {
    DWORD count;
    if (!PeekNamedPipe((HANDLE)native, NULL, 0, NULL, &count, NULL)) {
        windows_failure();
        return errno == EPIPE ? 0 : -1;
    }
    if (count == 0) {
        return tri_fail_with(EAGAIN);
    }
    bool is_read = ReadFile((HANDLE)native, into, (DWORD)size, &count, NULL);
    return is_read ? (int64_t)count : windows_failure();
}

// The pipe is in the mode in which a write takes what fits.
static int64_t write_pipe(intptr_t native, const char *bytes, size_t size) {
    DWORD count;
    if (!WriteFile((HANDLE)native, bytes, (DWORD)size, &count, NULL)) {
        return windows_failure();
    }
    return count > 0 ? (int64_t)count : tri_fail_with(EAGAIN);
}

static int close_handle(intptr_t native) { return windows_result(CloseHandle((HANDLE)native)); }

// Nothing signals that an anonymous pipe is ready.
static bool just_sleep(const intptr_t natives[3], bool writes, int milliseconds) {
    (void)natives;
    (void)writes;
    Sleep((DWORD)milliseconds);
    return false;
}

const TriDriver tri_pipe_driver = {read_pipe, write_pipe, close_handle, just_sleep};
const TriDriver tri_child_driver = {.close = close_handle, .wait = just_sleep};

typedef struct {
    wchar_t *units;
    size_t size, capacity;
} WideText;

static void append_units(WideText *text, wchar_t unit, size_t count) {
    if (text->size + count > text->capacity) {
        text->capacity = 2 * (text->size + count);
        text->units = tri_reallocate(text->units, text->capacity * sizeof(wchar_t));
    }
    while (count-- > 0) {
        text->units[text->size++] = unit;
    }
}

// Quotes a word so that CommandLineToArgvW, and so the C library, gives it back.
static void append_argument(WideText *line, const wchar_t *word) {
    size_t quotes = word[0] == 0 || wcspbrk(word, L" \t\n\v\"") != NULL;
    append_units(line, L'"', quotes);
    // Backslashes count double only before a quote.
    size_t backslashes = 0;
    for (; *word != 0; word++) {
        append_units(line, L'\\', *word == L'"' ? backslashes + 1 : 0);
        append_units(line, *word, 1);
        backslashes = *word == L'\\' ? backslashes + 1 : 0;
    }
    append_units(line, L'\\', quotes * backslashes);
    append_units(line, L'"', quotes);
}

static bool build_command_line(WideText *line, TriList words) {
    TriWide wide;
    for (const char *word = words.start; word < words.end; word += strlen(word) + 1) {
        if (!widen(wide, word)) {
            return false;
        }
        append_units(line, L' ', word != words.start);
        append_argument(line, wide);
    }
    append_units(line, 0, 1);
    return true;
}

static void append_variable(WideText *block, const wchar_t *variable) {
    do {
        append_units(block, *variable, 1);
    } while (*variable++ != 0);
}

// The names of Windows' own hidden variables start with `=`.
static bool has_same_name(const wchar_t *a, const wchar_t *b) {
    int a_size = 1 + (int)wcscspn(a + 1, L"="), b_size = 1 + (int)wcscspn(b + 1, L"=");
    return CompareStringOrdinal(a, a_size, b, b_size, TRUE) == CSTR_EQUAL;
}

static bool is_changed(const wchar_t *variable, TriList changes) {
    TriWide wide;
    for (const char *change = changes.start; change < changes.end; change += strlen(change) + 1) {
        if (widen(wide, change) && has_same_name(wide, variable)) {
            return true;
        }
    }
    return false;
}

static bool build_variables(WideText *block, const TriCommand *command) {
    TriList changes = command->changes;
    wchar_t *own = command->clears_variables ? NULL : GetEnvironmentStringsW();
    if (own != NULL) {
        for (const wchar_t *variable = own; *variable != 0; variable += wcslen(variable) + 1) {
            if (!is_changed(variable, changes)) {
                append_variable(block, variable);
            }
        }
        FreeEnvironmentStringsW(own);
    }
    TriWide wide;
    for (const char *change = changes.start; change < changes.end; change += strlen(change) + 1) {
        if (!widen(wide, change)) {
            return false;
        }
        if (strchr(change, '=') != NULL) {
            append_variable(block, wide);
        }
    }
    append_units(block, 0, 2);
    return true;
}

// A bare name is looked for only along the child's PATH, and never in the current folder.
static bool find_program(TriWide found, const char *program, const wchar_t *variables) {
    TriWide name, system_folder;
    if (!widen(name, program)) {
        return false;
    }
    GetSystemDirectoryW(system_folder, TRI_WIDE_SIZE);
    const wchar_t *folders = system_folder;
    for (; *variables != 0; variables += wcslen(variables) + 1) {
        if (has_same_name(variables, L"PATH") && variables[5] != 0) {
            folders = variables + 5;
        }
    }
    folders = strpbrk(program, "/\\:") != NULL ? L"." : folders;
    DWORD size = SearchPathW(folders, name, L".exe", TRI_WIDE_SIZE, found, NULL);
    if (size < 4 || size >= TRI_WIDE_SIZE) {
        return tri_fail_with(ENOENT) == 0;
    }
    // Windows hands a batch file to cmd.exe, which would read the arguments as commands.
    const wchar_t *ending = found + size - 4;
    bool is_batch = _wcsicmp(ending, L".bat") == 0 || _wcsicmp(ending, L".cmd") == 0;
    return !is_batch || tri_fail_with(ENOTSUP) == 0;
}

// Only the child's end can be inherited. Either stays null if there is none.
static bool open_stream(TriStdio stdio, int stream, HANDLE *ours, HANDLE *theirs) {
    if (stdio == TRI_PIPED) {
        bool is_input = stream == TRI_STDIN;
        DWORD mode = PIPE_NOWAIT;
        return CreatePipe(is_input ? theirs : ours, is_input ? ours : theirs, NULL, PIPE_SIZE) &&
               SetHandleInformation(*theirs, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
               (!is_input || SetNamedPipeHandleState(*ours, &mode, NULL, NULL));
    }
    if (stdio == TRI_DISCARDED) {
        SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
        HANDLE nothing =
            CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                        &inherited, OPEN_EXISTING, 0, NULL);
        *theirs = nothing == INVALID_HANDLE_VALUE ? NULL : nothing;
        return *theirs != NULL;
    }
    // A process need not have a standard stream, and its child then has none either.
    static const DWORD names[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE self = GetCurrentProcess(), own = GetStdHandle(names[stream]);
    if (own != NULL && own != INVALID_HANDLE_VALUE) {
        DuplicateHandle(self, own, self, theirs, 0, TRUE, DUPLICATE_SAME_ACCESS);
    }
    return true;
}

static int start_child(const TriCommand *command, const HANDLE theirs[3], TriSpawned *child) {
    WideText line = {0}, variables = {0};
    TriWide program, folder;
    int outcome = -1;
    if (build_command_line(&line, command->words) && build_variables(&variables, command) &&
        widen(folder, command->folder) &&
        find_program(program, command->words.start, variables.units)) {
        STARTUPINFOW start = {
            .cb = sizeof start,
            .dwFlags = STARTF_USESTDHANDLES,
            .hStdInput = theirs[TRI_STDIN],
            .hStdOutput = theirs[TRI_STDOUT],
            .hStdError = theirs[TRI_STDERR],
        };
        PROCESS_INFORMATION started;
        outcome = windows_result(CreateProcessW(program, line.units, NULL, NULL, TRUE,
                                                CREATE_UNICODE_ENVIRONMENT, variables.units,
                                                folder[0] == 0 ? NULL : folder, &start, &started));
        if (outcome == 0) {
            CloseHandle(started.hThread);
            child->process = (intptr_t)started.hProcess;
            child->id = started.dwProcessId;
        }
    }
    free(line.units);
    free(variables.units);
    return outcome;
}

int tri_system_spawn(const TriCommand *command, TriSpawned *child) {
    HANDLE ours[3] = {0}, theirs[3] = {0};
    int outcome = 0;
    for (int stream = 0; stream < 3 && outcome == 0; stream++) {
        outcome = windows_result(
            open_stream(command->streams[stream], stream, &ours[stream], &theirs[stream]));
    }
    outcome = outcome < 0 ? outcome : start_child(command, theirs, child);
    for (int stream = 0; stream < 3; stream++) {
        if (theirs[stream] != NULL) {
            CloseHandle(theirs[stream]);
        }
        if (outcome < 0 && ours[stream] != NULL) {
            CloseHandle(ours[stream]);
        }
        child->pipes[stream] = (intptr_t)ours[stream];
    }
    return outcome;
}

int64_t tri_system_reap(intptr_t process) {
    DWORD code;
    if (WaitForSingleObject((HANDLE)process, 0) == WAIT_TIMEOUT) {
        return tri_fail_with(EAGAIN);
    }
    if (!GetExitCodeProcess((HANDLE)process, &code)) {
        return windows_failure();
    }
    CloseHandle((HANDLE)process);
    return code;
}

// Windows denies access to a process that is ending already.
int tri_system_kill(intptr_t process) {
    return windows_result(TerminateProcess((HANDLE)process, KILLED_EXIT_CODE) ||
                          GetLastError() == ERROR_ACCESS_DENIED);
}

#endif
