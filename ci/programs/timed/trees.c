// Allocation and pointer chasing: a search tree that is built, measured and freed.
#include <stdio.h>
#include <stdlib.h>

struct node {
  struct node *left, *right;
  unsigned key;
};

static struct node *insert(struct node *tree, unsigned key) {
  if (!tree) {
    tree = malloc(sizeof *tree);
    tree->left = tree->right = NULL;
    tree->key = key;
  } else if (key < tree->key) {
    tree->left = insert(tree->left, key);
  } else {
    tree->right = insert(tree->right, key);
  }
  return tree;
}

static long path_length(const struct node *tree, int depth) {
  return tree ? depth + path_length(tree->left, depth + 1) + path_length(tree->right, depth + 1) : 0;
}

static void release(struct node *tree) {
  if (!tree) return;
  release(tree->left);
  release(tree->right);
  free(tree);
}

int main(void) {
  unsigned state = 1;
  long total = 0;
  for (int round = 0; round < 100; round++) {
    struct node *tree = NULL;
    for (int i = 0; i < 1000; i++) tree = insert(tree, state = state * 1664525 + 1013904223);
    total += path_length(tree, 0);
    release(tree);
  }
  printf("%ld\n", total);
  return 0;
}
