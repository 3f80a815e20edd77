#include "../runtime.h"

long say(char *word, long value) {
    print("$ ", word);
    return value;
}

void show(long value) { print("#\n", value); }

void start(void) {
    show(2 + 3 * 4 - 5 - 1);
    show(-7 / 2);
    show(-7 % 2);
    show(say("no", 0) && say("skipped", 1));
    show(say("yes", 5) || say("skipped", 1));
    show(say("première", 0) || say("seconde", 7));
}
