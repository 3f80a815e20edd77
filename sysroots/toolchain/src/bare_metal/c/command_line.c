// Semihosting gives a program one line of text, so all that a run is told has to be in it:
//
//     [--confirm-exit] [--stack=BYTES] [--env=NAME=VALUE]... NAME ARGUMENT...
//
// Each space ends a word, and `%XX` in a word is the byte with that hexadecimal value.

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

static CommandLine read_command_line(char *heap, size_t room) {
    if (sys_semihost_get_cmdline(heap, room < INT_MAX ? (int)room : INT_MAX) != 0) {
        cannot_start("its arguments and variables do not fit in the board's RAM");
    }
    char *text = take(strlen(heap) + 1, 1);
    size_t words = 1;
    for (char *space = text; (space = strchr(space, ' ')) != NULL; words++) {
        *space++ = '\0';
    }

    // The variables come first, and each of the two lists ends with a null.
    char **next = take((words + 2) * sizeof(char *), sizeof(char *));
    CommandLine line = {.variables = next};
    while (words-- > 0) {
        char *word = text;
        text += strlen(text) + 1;
        if (line.argv != NULL) {
            line.argv[line.argc++] = decoded(word);
        } else if (after("--confirm-exit", word)) {
            confirms_exit = true;
        } else if (after("--stack=", word)) {
            line.stack = size_in(after("--stack=", word));
        } else if (after("--env=", word)) {
            *next++ = decoded(after("--env=", word));
        } else {
            *next++ = NULL;
            line.argv = next;
            line.argv[line.argc++] = decoded(word);
        }
    }
    if (line.argv == NULL) {
        cannot_start("its command line has no name for it");
    }
    line.argv[line.argc] = NULL;
    return line;
}
