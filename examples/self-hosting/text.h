// Errors, and what Wee needs of strings.

void require(long holds, char *problem, char *subject) {
    if (!holds)
        fail("$`$`", problem, subject);
}

long same(char *one, char *other) {
    long at = 0;
    while (one[at] && one[at] == other[at])
        at++;
    return one[at] == other[at];
}

// Copies a text into a pool of 20,000 bytes, and gives the place after it.
long append(char *pool, long end, char *text) {
    long at = 0;
    while (at == 0 || text[at - 1]) {
        require(end + at < 20000, "no room for ", text);
        pool[end + at] = text[at];
        at++;
    }
    return end + at;
}
