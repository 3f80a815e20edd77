#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void rpn_main(void);

void rpn_print(int64_t value) { printf("%" PRId64 "\n", value); }

// Left to the hardware, both special cases trap on x86_64 and give a number on the other two.
int64_t rpn_divide(int64_t left, int64_t right) {
    if (right == 0) {
        fputs("division by zero\n", stderr);
        exit(1);
    }
    return right == -1 ? (int64_t)-(uint64_t)left : left / right;
}

int main(void) {
    rpn_main();
    return 0;
}
