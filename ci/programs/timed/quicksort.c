// Loops, swaps and recursion over one array.
#include <stdio.h>

enum { COUNT = 120000 };
static int numbers[COUNT];

static void swap(int *a, int *b) {
  int kept = *a;
  *a = *b;
  *b = kept;
}

static void sort(int *first, int *last) {
  if (last - first < 1) return;
  int pivot = first[(last - first) / 2], *low = first, *high = last;
  while (low <= high) {
    while (*low < pivot) low++;
    while (*high > pivot) high--;
    if (low <= high) swap(low++, high--);
  }
  sort(first, high);
  sort(low, last);
}

int main(void) {
  unsigned state = 1, sum = 0;
  for (int i = 1; i < COUNT; i++) numbers[i] = (state = state * 1664525 + 1013904223) >> 8;
  sort(numbers + 1, numbers + COUNT - 1);
  for (int i = 0; i < COUNT; i++) sum = sum * 31 + numbers[i];
  printf("%u\n", sum);
  return 0;
}
