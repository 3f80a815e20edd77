// From errno to the errors that are the same on every system.

#include "system.h"

#include <errno.h>

int64_t tri_outcome(int64_t result) {
    if (result >= 0) {
        return result;
    }
    switch (errno) {
    case ENOENT:
        return TRI_NOT_FOUND;
    case EACCES:
    case EPERM:
#ifdef __wasi__
    case ENOTCAPABLE:
#endif
        return TRI_PERMISSION_DENIED;
    case EEXIST:
        return TRI_ALREADY_EXISTS;
    case EISDIR:
        return TRI_IS_A_DIRECTORY;
    case ENOTDIR:
        return TRI_NOT_A_DIRECTORY;
    case ENOTEMPTY:
        return TRI_DIRECTORY_NOT_EMPTY;
    case EINVAL:
        return TRI_INVALID_INPUT;
    case EPIPE:
        return TRI_BROKEN_PIPE;
    case ENOSPC:
        return TRI_STORAGE_FULL;
    case EILSEQ:
        return TRI_INVALID_DATA;
    case ETIMEDOUT:
        return TRI_TIMED_OUT;
    case ECONNREFUSED:
        return TRI_CONNECTION_REFUSED;
    case ECONNRESET:
    case ECONNABORTED:
    case ENOTCONN:
        return TRI_CONNECTION_RESET;
    case EADDRINUSE:
        return TRI_ADDRESS_IN_USE;
    case EADDRNOTAVAIL:
        return TRI_ADDRESS_NOT_AVAILABLE;
    case ENOSYS:
    case ENOTSUP:
    case ESPIPE:
        return TRI_UNSUPPORTED;
    case ELOOP:
        return TRI_FILESYSTEM_LOOP;
    case EMFILE:
    case ENFILE:
        return TRI_TOO_MANY_OPEN_FILES;
    case EXDEV:
        return TRI_CROSSES_DEVICES;
    case EAGAIN:
        return TRI_WOULD_BLOCK;
    default:
        return TRI_OTHER;
    }
}

int tri_fail_with(int error) {
    errno = error;
    return -1;
}
