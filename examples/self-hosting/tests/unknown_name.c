//@ compile-error = "unknown_name.c:5: unknown: `total`"

void start(void) {
    long count = 1;
    total = count;
}
