// Between Windows' forms of text, time and errors, and the runtime's.
//
// Its names are UTF-16, or nearly: they may hold half of a surrogate pair. Such a half becomes the
// three bytes that UTF-8 would give its number, so that every name survives the way there and back.

#ifndef TRI_WINDOWS_TEXT_H
#define TRI_WINDOWS_TEXT_H

#include "system.h"

#include <errno.h>
#include <windows.h>

// Windows has no longer path, variable or command line.
enum { TRI_WIDE_SIZE = 32768 };

typedef wchar_t TriWide[TRI_WIDE_SIZE];
typedef char TriNarrow[3 * TRI_WIDE_SIZE];

// Fails with errno set.
static bool widen(TriWide wide, const char *text) {
    const unsigned char *next = (const unsigned char *)text;
    size_t size = 0;
    while (*next != 0) {
        uint32_t code = *next++;
        int more = code < 0x80 ? 0 : code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
        bool is_valid = code < 0x80 || (code >= 0xc2 && code <= 0xf4);
        code &= more == 0 ? 0x7fu : 0x3fu >> more;
        for (int index = 0; index < more && is_valid; index++) {
            is_valid = (*next & 0xc0) == 0x80;
            code = code << 6 | (*next++ & 0x3f);
        }
        // A needlessly long form could hide a `\` or a NUL.
        static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
        if (!is_valid || code < least[more] || code > 0x10ffff || size + 3 > TRI_WIDE_SIZE) {
            errno = size + 3 > TRI_WIDE_SIZE ? EINVAL : EILSEQ;
            return false;
        }
        if (code >= 0x10000) {
            wide[size++] = (wchar_t)(0xd7c0 + (code >> 10));
            code = 0xdc00 | (code & 0x3ff);
        }
        wide[size++] = (wchar_t)code;
    }
    wide[size] = 0;
    return true;
}

// `text` needs three bytes for each unit, and one more.
static char *narrow(char *text, const wchar_t *wide) {
    char *next = text;
    while (*wide != 0) {
        uint32_t code = *wide++;
        if ((code & 0xfc00) == 0xd800 && (*wide & 0xfc00) == 0xdc00) {
            code = (code - 0xd7c0) << 10 | (*wide++ & 0x3ff);
        }
        int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        *next++ = (char)(more == 0 ? code : (0xff80u >> more | code >> (6 * more)) & 0xff);
        while (more-- > 0) {
            *next++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
        }
    }
    *next = '\0';
    return text;
}

static int64_t nanoseconds_since_1970(FILETIME time) {
    // Windows counts tenths of a microsecond since 1601.
    const int64_t ticks_until_1970 = INT64_C(116444736000000000), limit = INT64_MAX / 100;
    int64_t ticks = (int64_t)(time.dwHighDateTime & MAXLONG) << 32 | time.dwLowDateTime;
    ticks -= ticks_until_1970;
    return (ticks > limit ? limit : ticks < -limit ? -limit : ticks) * 100;
}

// Sets errno from the thread's last error, and gives -1.
static int windows_failure(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
        return tri_fail_with(ENOENT);
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_PRIVILEGE_NOT_HELD:
        return tri_fail_with(EACCES);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return tri_fail_with(EEXIST);
    case ERROR_DIRECTORY:
        return tri_fail_with(ENOTDIR);
    case ERROR_DIR_NOT_EMPTY:
        return tri_fail_with(ENOTEMPTY);
    case ERROR_INVALID_PARAMETER:
    case ERROR_NOT_A_REPARSE_POINT:
        return tri_fail_with(EINVAL);
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return tri_fail_with(EPIPE);
    case ERROR_DISK_FULL:
        return tri_fail_with(ENOSPC);
    case ERROR_NOT_SUPPORTED:
    case ERROR_INVALID_FUNCTION:
    case ERROR_CALL_NOT_IMPLEMENTED:
        return tri_fail_with(ENOTSUP);
    case ERROR_CANT_RESOLVE_FILENAME:
        return tri_fail_with(ELOOP);
    case ERROR_TOO_MANY_OPEN_FILES:
        return tri_fail_with(EMFILE);
    case ERROR_NOT_SAME_DEVICE:
        return tri_fail_with(EXDEV);
    default:
        return tri_fail_with(EIO);
    }
}

static int windows_result(bool has_worked) { return has_worked ? 0 : windows_failure(); }

#endif
