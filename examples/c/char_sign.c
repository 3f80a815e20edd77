// Plain char is signed on x86_64 and unsigned on the other two. Remove the setting to see how
// Trimaran reports that.
//@ [aarch64, riscv64] xfail = "char is unsigned here"
#include <stdio.h>

int main(void) {
    char byte = (char)200;
    printf("%d\n", byte);
    return 0;
}
