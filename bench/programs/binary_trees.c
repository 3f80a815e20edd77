#include <stdio.h>
#include <stdlib.h>

typedef struct Tree {
    struct Tree *left, *right;
} Tree;

static Tree *build(long depth) {
    Tree *tree = malloc(sizeof *tree);
    tree->left = depth == 0 ? NULL : build(depth - 1);
    tree->right = depth == 0 ? NULL : build(depth - 1);
    return tree;
}

static long size(const Tree *tree) {
    return tree == NULL ? 0 : 1 + size(tree->left) + size(tree->right);
}

static void discard(Tree *tree) {
    if (tree != NULL) {
        discard(tree->left);
        discard(tree->right);
        free(tree);
    }
}

int main(int argc, char **argv) {
    long most = argc > 1 ? atol(argv[1]) : 0;
    Tree *lasting = build(most);
    for (long depth = 4; depth <= most; depth += 4) {
        long trees = 1L << (most - depth + 4);
        long nodes = 0;
        for (long i = 0; i < trees; i++) {
            Tree *tree = build(depth);
            nodes += size(tree);
            discard(tree);
        }
        printf("%ld trees of depth %ld: %ld\n", trees, depth, nodes);
    }
    printf("%ld\n", size(lasting));
    discard(lasting);
}
