// Exits and signals.
//
// QEMU can only exit, and does so with 0 or 1 for reasons of its own too. So the program confirms
// its exit in a file that the runner names. If it ends by a signal, the last line on stderr says
// so. The runner of bare metal reads that line, and takes it off.

#include "board.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { SIGNALS = 32, EXIT_CANNOT_START = 126, EXIT_BY_SIGNAL = 128 };

// picolibc numbers its signals as BSD does. An exit code has Linux's number.
#define ROW(name, number) [name] = {#name, number}
static const struct {
    const char *name;
    unsigned char on_linux;
} fatal_signals[SIGNALS] = {
    ROW(SIGHUP, 1),   ROW(SIGINT, 2),   ROW(SIGQUIT, 3),  ROW(SIGILL, 4),
    ROW(SIGTRAP, 5),  ROW(SIGABRT, 6),  ROW(SIGBUS, 7),   ROW(SIGFPE, 8),
    ROW(SIGKILL, 9),  ROW(SIGUSR1, 10), ROW(SIGSEGV, 11), ROW(SIGUSR2, 12),
    ROW(SIGPIPE, 13), ROW(SIGALRM, 14), ROW(SIGTERM, 15), ROW(SIGSYS, 31),
};

static void (*handlers[SIGNALS])(int);

// The program may have closed its stderr, or overwritten what is known of it.
static void say(const char *text) {
    int host_stderr = sys_semihost_open(":tt", SH_OPEN_A);
    sys_semihost_write(host_stderr, text, strlen(text));
}

static void say_address(const char *before, uintptr_t address) {
    char digits[2 * sizeof address + 1];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[address % 16];
        address /= 16;
    } while (address != 0);
    say(before);
    say(first);
}

static _Noreturn void end_with(unsigned code) {
    static const char line[] = "trimaran: the program ended\n";
    if (confirmation_file != NULL) {
        sys_semihost_write(sys_semihost_open(confirmation_file, SH_OPEN_A), line, sizeof line - 1);
    }
    sys_semihost_exit_extended(code);
}

static void cannot_start(const char *reason) {
    say("trimaran: the program cannot start: ");
    say(reason);
    say("\n");
    end_with(EXIT_CANNOT_START);
}

static void say_signal(int signal) {
    say("trimaran: the program raised ");
    say(fatal_signals[signal].name);
}

static _Noreturn void end_by_signal(int signal) {
    say("\n");
    end_with(EXIT_BY_SIGNAL + fatal_signals[signal].on_linux);
}

// No handler is called: the stack that it would need may be what overflowed.
static void end_by_fault(int signal, uintptr_t pc, uintptr_t address) {
    say_signal(signal);
    if (pc != 0) {
        say_address(" at pc 0x", pc);
    }
    if (is_in_stack_guard(address)) {
        say(": the stack overflowed");
    } else if (address != pc || pc == 0) {
        say_address(" for the address 0x", address);
    }
    end_by_signal(signal);
}

REPLACEABLE void _exit(int code) { end_with((unsigned)code & 255); }

// Later versions of picolibc's own `raise` only exit, which a case could not tell from `exit`.
REPLACEABLE int raise(int signal) {
    if (signal < 0 || signal >= SIGNALS) {
        errno = EINVAL;
        return -1;
    }
    void (*handler)(int) = handlers[signal];
    if (handler == SIG_DFL && fatal_signals[signal].name != NULL) {
        say_signal(signal);
        end_by_signal(signal);
    }
    if (handler != SIG_DFL && handler != SIG_IGN) {
        handler(signal);
    }
    return 0;
}

REPLACEABLE void (*signal(int number, void (*handler)(int)))(int) {
    if (number <= 0 || number >= SIGNALS || number == SIGKILL) {
        errno = EINVAL;
        return SIG_ERR;
    }
    void (*earlier)(int) = handlers[number];
    handlers[number] = handler;
    return earlier;
}

// picolibc's own would exit with 1 after a handler has returned.
REPLACEABLE void abort(void) {
    raise(SIGABRT);
    say_signal(SIGABRT);
    end_by_signal(SIGABRT);
}

REPLACEABLE pid_t getpid(void) { return 1; }

REPLACEABLE int kill(pid_t process, int signal) {
    if (process != 1) {
        errno = ESRCH;
        return -1;
    }
    return raise(signal);
}
