// TCP clients and servers.

#include "system.h"

#if TRI_WITH_TCP

#include "sockets.h"

#include <string.h>

// Writes are not buffered, so the system must not hold a small one back either.
static TriResource *add_socket(intptr_t native) {
    int on = 1;
    configure_socket((TriSocket)native);
    SOCKETS(setsockopt)((TriSocket)native, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    return tri_add_resource(TRI_SOCKET, socket_driver, native);
}

// Gives 0 or an error.
typedef int64_t SocketAttempt(TriResource *socket, const struct addrinfo *address);

// Tries each address of the host with a new socket. Gives a handle, or the last error.
static int64_t open_socket(TriArray *host, TriArray *port, int64_t timeout,
                           SocketAttempt *attempt) {
    const char *name = tri_c_string(host);
    if (name == NULL) {
        return TRI_INVALID_INPUT;
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *addresses;
    if (SOCKETS(getaddrinfo)(name, tri_c_string(port), &hints, &addresses) != 0) {
        return TRI_HOST_NOT_FOUND;
    }
    int64_t outcome = TRI_HOST_NOT_FOUND;
    tri_lock_resources();
    tri_empty_write_buffer();
    for (const struct addrinfo *it = addresses; it != NULL && outcome < 0; it = it->ai_next) {
        outcome = (intptr_t)SOCKETS(socket)(it->ai_family, SOCK_STREAM, 0);
        if ((outcome = tri_outcome(socket_result(outcome))) < 0) {
            continue;
        }
        // No task knows its handle yet, so it stays while the attempt lets go of the lock.
        TriResource *opened = add_socket((intptr_t)outcome);
        opened->timeout = timeout;
        outcome = attempt(opened, it);
        opened->timeout = 0;
        if (outcome < 0) {
            tri_remove_resource(opened);
        } else {
            outcome = opened->handle;
        }
    }
    SOCKETS(freeaddrinfo)(addresses);
    return tri_unlock_resources(outcome);
}

static int64_t attempt_to_listen(TriResource *listener, const struct addrinfo *address) {
    TriSocket native = (TriSocket)listener->native;
    allow_restart(native);
    int result = SOCKETS(bind)(native, address->ai_addr, (socklen_t)address->ai_addrlen);
    return tri_outcome(socket_result(result < 0 ? result : SOCKETS(listen)(native, SOMAXCONN)));
}

static int64_t attempt_to_connect(TriResource *stream, const struct addrinfo *address) {
    TriSocket native = (TriSocket)stream->native;
    int result = SOCKETS(connect)(native, address->ai_addr, (socklen_t)address->ai_addrlen);
    int64_t outcome = tri_outcome(socket_result(result));
    if (outcome != TRI_WOULD_BLOCK) {
        return outcome;
    }
    const intptr_t natives[3] = {stream->native, TRI_NO_NATIVE, TRI_NO_NATIVE};
    for (int64_t idle_since = -1; !stream->driver->wait(natives, true, 0);) {
        if ((outcome = tri_await(stream, true, &idle_since)) < 0) {
            return outcome;
        }
    }
#ifdef __linux__
    // Linux answers a second call with the outcome of the first. QEMU 7.2 translates that error to
    // the guest's number, which it does not do for SO_ERROR.
    result = SOCKETS(connect)(native, address->ai_addr, (socklen_t)address->ai_addrlen);
    return tri_outcome(socket_result(result));
#else
    int error = 0;
    socklen_t size = sizeof error;
    SOCKETS(getsockopt)(native, SOL_SOCKET, SO_ERROR, (char *)&error, &size);
    return error == 0 ? 0 : tri_outcome(tri_fail_with(socket_errno(error)));
#endif
}

int64_t tri_os_tcp_listen(TriArray *host, TriArray *port) {
    return open_socket(host, port, 0, attempt_to_listen);
}

int64_t tri_os_tcp_connect(TriArray *host, TriArray *port, int64_t nanoseconds) {
    return open_socket(host, port, nanoseconds, attempt_to_connect);
}

static int64_t fetch_address(const struct sockaddr_storage *address) {
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    int family = address->ss_family;
    const void *host = family == AF_INET ? (const void *)&four->sin_addr : &six->sin6_addr;
    const unsigned char *port =
        (const unsigned char *)(family == AF_INET ? &four->sin_port : &six->sin6_port);
    char text[64] = "";
    SOCKETS(inet_ntop)(family, host, text, sizeof text);
    tri_fetch_words((const int64_t[]){port[0] << 8 | port[1]}, 1);
    tri_fetch_more(text, strlen(text));
    return 0;
}

static int64_t try_to_accept(const TriResource *listener) {
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    intptr_t native =
        (intptr_t)SOCKETS(accept)((TriSocket)listener->native, (struct sockaddr *)&peer, &size);
    int64_t outcome = tri_outcome(socket_result(native));
    if (outcome < 0) {
        // A client that has given up already is no failure of the server.
        return outcome == TRI_CONNECTION_RESET ? TRI_WOULD_BLOCK : outcome;
    }
    fetch_address(&peer);
    return add_socket(native)->handle;
}

int64_t tri_os_tcp_accept(int64_t handle) {
    tri_lock_resources();
    for (int64_t idle_since = -1;;) {
        TriResource *listener = tri_find_resource(handle);
        int64_t outcome = listener == NULL ? TRI_CLOSED : try_to_accept(listener);
        if (outcome != TRI_WOULD_BLOCK || (outcome = tri_await(listener, false, &idle_since)) < 0) {
            return tri_unlock_resources(outcome);
        }
    }
}

int64_t tri_os_tcp_address(int64_t handle, int64_t of_peer) {
    tri_lock_resources();
    const TriResource *it = tri_find_resource(handle);
    if (it == NULL) {
        return tri_unlock_resources(TRI_CLOSED);
    }
    struct sockaddr_storage address;
    struct sockaddr *into = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int result = of_peer ? SOCKETS(getpeername)((TriSocket)it->native, into, &size)
                         : SOCKETS(getsockname)((TriSocket)it->native, into, &size);
    int64_t outcome = tri_unlock_resources(tri_outcome(socket_result(result)));
    return outcome < 0 ? outcome : fetch_address(&address);
}

int64_t tri_os_tcp_shutdown(int64_t handle) {
    tri_lock_resources();
    tri_empty_write_buffer();
    const TriResource *stream = tri_find_resource(handle);
    if (stream == NULL) {
        return tri_unlock_resources(TRI_CLOSED);
    }
    int result = SOCKETS(shutdown)((TriSocket)stream->native, SHUT_WR);
    return tri_unlock_resources(tri_outcome(socket_result(result)));
}

#endif
