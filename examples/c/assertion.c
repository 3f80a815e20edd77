// Asserts stay on in every profile.
//@ signal = "SIGABRT"
//@ stderr = "argc == 2"
#include <assert.h>

int main(int argc, char **argv) {
    assert(argc == 2);
    return argv[1][0];
}
