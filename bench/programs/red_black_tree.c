#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    bool is_red;
    long key;
    struct Node *left, *right;
} Node;

static bool is_red(const Node *node) { return node != NULL && node->is_red; }

static Node *rotate_right(Node *node) {
    Node *top = node->left;
    node->left = top->right;
    top->right = node;
    return top;
}

static Node *rotate_left(Node *node) {
    Node *top = node->right;
    node->right = top->left;
    top->left = node;
    return top;
}

static Node *balance(Node *node) {
    if (node->is_red) {
        return node;
    }
    if (is_red(node->left) && is_red(node->left->left)) {
        node = rotate_right(node);
    } else if (is_red(node->left) && is_red(node->left->right)) {
        node->left = rotate_left(node->left);
        node = rotate_right(node);
    } else if (is_red(node->right) && is_red(node->right->left)) {
        node->right = rotate_right(node->right);
        node = rotate_left(node);
    } else if (is_red(node->right) && is_red(node->right->right)) {
        node = rotate_left(node);
    } else {
        return node;
    }
    node->is_red = true;
    node->left->is_red = node->right->is_red = false;
    return node;
}

static Node *insert_below(Node *node, long key) {
    if (node == NULL) {
        node = malloc(sizeof *node);
        *node = (Node){.is_red = true, .key = key};
        return node;
    }
    if (key < node->key) {
        node->left = insert_below(node->left, key);
    } else if (key > node->key) {
        node->right = insert_below(node->right, key);
    }
    return balance(node);
}

static long total_depth(const Node *node, long depth) {
    if (node == NULL) {
        return 0;
    }
    return depth + total_depth(node->left, depth + 1) + total_depth(node->right, depth + 1);
}

static void discard(Node *node) {
    if (node != NULL) {
        discard(node->left);
        discard(node->right);
        free(node);
    }
}

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) : 0;
    long random = 1;
    for (int round = 0; round < 20; round++) {
        Node *tree = NULL;
        for (long i = 0; i < count; i++) {
            random = random * 48271 % 2147483647;
            tree = insert_below(tree, random);
            tree->is_red = false;
        }
        printf("%ld\n", total_depth(tree, 1));
        discard(tree);
    }
}
