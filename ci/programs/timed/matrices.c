// Nested loops over two-dimensional arrays, through `restrict` pointers.
#include <stdio.h>

enum { SIZE = 48, ROUNDS = 20 };
typedef unsigned matrix[SIZE][SIZE];

static void multiply(unsigned (*restrict product)[SIZE], unsigned (*restrict a)[SIZE],
                     unsigned (*restrict b)[SIZE]) {
  for (int i = 0; i < SIZE; i++)
    for (int j = 0; j < SIZE; j++) {
      unsigned sum = 0;
      for (int k = 0; k < SIZE; k++) sum += a[i][k] * b[k][j];
      product[i][j] = sum ^ sum >> 7;
    }
}

int main(void) {
  static matrix factor, powers[2];
  for (int i = 0; i < SIZE; i++)
    for (int j = 0; j < SIZE; j++) factor[i][j] = powers[0][j][i] = i * i + 3 * j + 1;
  for (int round = 0; round < ROUNDS; round++) multiply(powers[~round & 1], powers[round & 1], factor);
  printf("%u\n", powers[ROUNDS & 1][SIZE / 2][SIZE / 3]);
  return 0;
}
