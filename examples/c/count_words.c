// Reads count_words.stdin, and must print count_words.expected.
#include <ctype.h>
#include <stdio.h>

int main(void) {
    int lines = 0, words = 0, in_word = 0;
    for (int c; (c = getchar()) != EOF; in_word = !isspace(c)) {
        lines += c == '\n';
        words += !in_word && !isspace(c);
    }
    printf("%d lines, %d words\n", lines, words);
    return 0;
}
