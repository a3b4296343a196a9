// Little but calls, direct and through pointers.
#include <stdio.h>

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int takeuchi(int x, int y, int z) {
  return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

static unsigned halve(unsigned n) { return n / 2; }
static unsigned triple(unsigned n) { return 3 * n + 1; }
unsigned (*collatz[2])(unsigned) = {halve, triple};

int main(void) {
  int steps = 0;
  for (unsigned start = 1; start < 5000; start++)
    for (unsigned n = start; n != 1; n = collatz[n % 2](n)) steps++;
  printf("%d %d %d\n", fibonacci(28), takeuchi(22, 15, 8), steps);
  return 0;
}
