#include "../runtime.h"

char is_crossed_out[30];

void start(void) {
    long number = 2;
    while (number < 30) {
        if (!is_crossed_out[number])
            print("#\n", number);
        long multiple = number * number;
        while (multiple < 30) {
            is_crossed_out[multiple] = 1;
            multiple = multiple + number;
        }
        number++;
    }
}
