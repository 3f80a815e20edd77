// Where Windows' sockets differ from everybody else's.

#ifndef TRI_SOCKETS_H
#define TRI_SOCKETS_H

#include "system.h"

#include <errno.h>

#ifdef _WIN32

#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET TriSocket;

// The library is loaded at its first use, so that no program has to be linked with it.
#define SOCKETS(name) ((__typeof__(&name))winsock_function(#name))
#define SHUT_WR SD_SEND

static void (*winsock_function(const char *name))(void) {
    static _Atomic(HMODULE) winsock;
    if (winsock == NULL) {
        HMODULE library = LoadLibraryExW(L"ws2_32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
        void (*start)(void) = (void (*)(void))GetProcAddress(library, "WSAStartup");
        WSADATA details;
        if (start == NULL || ((__typeof__(&WSAStartup))start)(MAKEWORD(2, 2), &details) != 0) {
            tri_panic_nowhere("cannot load ws2_32.dll");
        }
        winsock = library;
    }
    return (void (*)(void))GetProcAddress(winsock, name);
}

static int socket_errno(int error) {
    switch (error) {
    case WSAEWOULDBLOCK:
        return EAGAIN;
    case WSAEACCES:
        return EACCES;
    case WSAEINVAL:
        return EINVAL;
    case WSAEMFILE:
        return EMFILE;
    case WSAEADDRINUSE:
        return EADDRINUSE;
    case WSAEADDRNOTAVAIL:
        return EADDRNOTAVAIL;
    case WSAECONNABORTED:
    case WSAECONNRESET:
    case WSAENOTCONN:
        return ECONNRESET;
    case WSAECONNREFUSED:
        return ECONNREFUSED;
    case WSAESHUTDOWN:
        return EPIPE;
    case WSAETIMEDOUT:
        return ETIMEDOUT;
    default:
        return EIO;
    }
}

// Gives the result of a call, and sets errno if it is negative.
static int64_t socket_result(int64_t result) {
    return result < 0 ? tri_fail_with(socket_errno((int)GetLastError())) : result;
}

static int64_t read_socket(intptr_t native, char *into, size_t size) {
    return socket_result(SOCKETS(recv)((SOCKET)native, into, (int)size, 0));
}

static int64_t write_socket(intptr_t native, const char *bytes, size_t size) {
    return socket_result(SOCKETS(send)((SOCKET)native, bytes, (int)size, 0));
}

static int close_socket(intptr_t native) {
    return (int)socket_result(SOCKETS(closesocket)((SOCKET)native));
}

// WSAPoll would miss a connection that has failed.
static bool select_socket(const intptr_t natives[3], bool writes, int milliseconds) {
    fd_set ready = {1, {(SOCKET)natives[0]}}, failed = ready;
    struct timeval patience = {0, milliseconds * 1000};
    fd_set *readable = writes ? NULL : &ready, *writable = writes ? &ready : NULL;
    return SOCKETS(select)(0, readable, writable, &failed, &patience) > 0;
}

static const TriDriver windows_socket_driver = {read_socket, write_socket, close_socket,
                                                select_socket};
static const TriDriver *const socket_driver = &windows_socket_driver;

// Makes a socket one that does not block, and that no child inherits.
static void configure_socket(TriSocket native) {
    u_long on = 1;
    SOCKETS(ioctlsocket)(native, (long)FIONBIO, &on);
    SetHandleInformation((HANDLE)native, HANDLE_FLAG_INHERIT, 0);
}

// A port is free again as soon as it is closed. SO_REUSEADDR would let two servers share it.
static void allow_restart(TriSocket native) { (void)native; }

#else

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

typedef int TriSocket;

#define SOCKETS(name) name

#ifndef __linux__
static int socket_errno(int error) { return error; }
#endif

static int64_t socket_result(int64_t result) {
    return result < 0 && errno == EINPROGRESS ? tri_fail_with(EAGAIN) : result;
}

static const TriDriver *const socket_driver = &tri_pipe_driver;

static void configure_socket(TriSocket native) {
    fcntl(native, F_SETFL, O_NONBLOCK);
    fcntl(native, F_SETFD, FD_CLOEXEC);
}

static void allow_restart(TriSocket native) {
    int on = 1;
    setsockopt(native, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

#endif
#endif
