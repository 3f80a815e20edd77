// Semihosting gives a program one line of text, which says all that a run is told:
//
//     [--confirm-exit=FILE] [--inherit-env] [--stack=BYTES] [--env=NAME=VALUE]... NAME ARG...
//
// Each space ends a word, and `%XX` in a word is the byte with that hexadecimal value.
//
// Every user of the host can read that line, and a variable may be a secret. So most variables are
// QEMU's own, which `--inherit-env` reads from the host.

#include "board.h"

#include <limits.h>
#include <string.h>

// The value of a digit, or 16 for any other character.
static unsigned digit(char letter) {
    if (letter >= '0' && letter <= '9') {
        return (unsigned)(letter - '0');
    }
    return letter >= 'A' && letter <= 'F' ? (unsigned)(letter - 'A' + 10) : 16;
}

static char *decoded(char *word) {
    char *to = word;
    for (const char *from = word; *from != '\0'; from++) {
        if (from[0] == '%' && digit(from[1]) < 16 && digit(from[2]) < 16) {
            *to++ = (char)(digit(from[1]) * 16 + digit(from[2]));
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return word;
}

// A number that is too large gives the largest size.
static size_t size_in(const char *digits) {
    size_t size = 0;
    for (; digit(*digits) < 10; digits++) {
        size = size >= SIZE_MAX / 10 ? SIZE_MAX : size * 10 + digit(*digits);
    }
    return size;
}

// What follows `prefix`, or null.
static char *after(const char *prefix, char *word) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

// Gives a list of the texts that each end in a NUL, with room for `spare` more before its null.
static char **list_of(char *texts, size_t size, size_t spare) {
    size_t count = 0;
    for (size_t at = 0; at < size; at++) {
        count += texts[at] == '\0';
    }
    char **list = take((count + spare + 1) * sizeof(char *), sizeof(char *));
    memset(list, 0, (count + spare + 1) * sizeof(char *));
    for (size_t index = 0; index < count; index++) {
        list[index] = texts;
        texts += strlen(texts) + 1;
    }
    return list;
}

static char **read_words(void) {
    char *text = take(0, 1);
    size_t room = heap_left();
    if (sys_semihost_get_cmdline(text, room < INT_MAX ? (int)room : INT_MAX) != 0) {
        cannot_start("its arguments do not fit in the board's RAM");
    }
    size_t size = strlen(text) + 1;
    take(size, 1);
    for (char *space = text; (space = strchr(space, ' ')) != NULL;) {
        *space++ = '\0';
    }
    return list_of(text, size, 0);
}

// Gives the size of what it read to the start of the heap.
static size_t read_hosts_variables(void) {
    int file = sys_semihost_open("/proc/self/environ", SH_OPEN_R_B);
    if (file < 0) {
        cannot_start("QEMU cannot read /proc/self/environ");
    }
    size_t size = 0, piece;
    do {
        piece = heap_left() < 1024 ? heap_left() : 1024;
        if (piece == 0) {
            cannot_start("its variables do not fit in the board's RAM");
        }
        piece -= sys_semihost_read(file, take(0, 1), piece);
        take(piece, 1);
        size += piece;
    } while (piece > 0);
    sys_semihost_close(file);
    return size;
}

static CommandLine read_command_line(void) {
    char **words = read_words();
    CommandLine line = {.argv = words};
    bool inherits = false;
    for (; *line.argv != NULL && after("--", *line.argv); line.argv++) {
        if (after("--confirm-exit=", *line.argv)) {
            confirmation_file = after("--confirm-exit=", *line.argv);
        }
        inherits |= after("--inherit-env", *line.argv) != NULL;
        if (after("--stack=", *line.argv)) {
            line.stack = size_in(after("--stack=", *line.argv));
        }
    }
    for (; line.argv[line.argc] != NULL; line.argc++) {
        decoded(line.argv[line.argc]);
    }

    char *texts = take(0, 1);
    size_t size = inherits ? read_hosts_variables() : 0;
    line.variables = list_of(texts, size, (size_t)(line.argv - words));
    char **end = line.variables;
    for (char **inherited = end; *inherited != NULL; inherited++) {
        // That one leads QEMU to its libraries.
        if (!after("LD_LIBRARY_PATH=", *inherited)) {
            *end++ = *inherited;
        }
    }
    for (char **option = words; option < line.argv; option++) {
        if (after("--env=", *option)) {
            *end++ = decoded(after("--env=", *option));
        }
    }
    *end = NULL;
    return line;
}
