#include <stdio.h>
#include <stdlib.h>

static double **zeros(long size) {
    double **rows = malloc(size * sizeof *rows);
    for (long i = 0; i < size; i++) {
        rows[i] = calloc(size, sizeof **rows);
    }
    return rows;
}

static void discard(double **rows, long size) {
    for (long i = 0; i < size; i++) {
        free(rows[i]);
    }
    free(rows);
}

static double **matrix(long size, long seed) {
    double **rows = zeros(size);
    for (long i = 0; i < size; i++) {
        for (long j = 0; j < size; j++) {
            rows[i][j] = (double)((i * seed + j) % 17) / 16.0;
        }
    }
    return rows;
}

static double **multiply(double **a, double **b, long size) {
    double **product = zeros(size);
    for (long i = 0; i < size; i++) {
        for (long k = 0; k < size; k++) {
            double factor = a[i][k];
            for (long j = 0; j < size; j++) {
                product[i][j] += factor * b[k][j];
            }
        }
    }
    return product;
}

int main(int argc, char **argv) {
    long size = argc > 1 ? atol(argv[1]) : 1;
    double **a = matrix(size, 3), **b = matrix(size, 5);
    double trace = 0.0;
    for (int round = 0; round < 8; round++) {
        double **product = multiply(a, b, size);
        for (long i = 0; i < size; i++) {
            trace += product[i][i];
        }
        discard(product, size);
    }
    printf("%.3f\n", trace);
    discard(a, size);
    discard(b, size);
}
