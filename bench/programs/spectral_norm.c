#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static double entry(long i, long j) { return 1.0 / (double)((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(double *product, const double *vector, long size, bool transposed) {
    for (long i = 0; i < size; i++) {
        double sum = 0.0;
        for (long j = 0; j < size; j++) {
            sum += vector[j] * (transposed ? entry(j, i) : entry(i, j));
        }
        product[i] = sum;
    }
}

static double dot(const double *a, const double *b, long size) {
    double sum = 0.0;
    for (long i = 0; i < size; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

int main(int argc, char **argv) {
    long size = argc > 1 ? atol(argv[1]) : 0;
    double *u = malloc(size * sizeof *u);
    double *v = malloc(size * sizeof *v);
    double *between = malloc(size * sizeof *between);
    for (long i = 0; i < size; i++) {
        u[i] = 1.0;
    }
    for (int round = 0; round < 10; round++) {
        times(between, u, size, false);
        times(v, between, size, true);
        times(between, v, size, false);
        times(u, between, size, true);
    }
    printf("%.9f\n", sqrt(dot(u, v, size) / dot(v, v, size)));
    free(u);
    free(v);
    free(between);
}
