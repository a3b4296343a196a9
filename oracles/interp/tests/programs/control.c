// The functions that call back, jump or end the program.
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pet {
  const char *name;
  int legs;
};

static int by_legs(const void *a, const void *b) { return ((struct pet *)a)->legs - ((struct pet *)b)->legs; }
static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }

static jmp_buf outer, inner;

static void descend(int depth, jmp_buf to, int value) {
  char frame[32];
  memset(frame, depth, sizeof frame);
  if (depth == 0) longjmp(to, value);
  descend(depth - 1, to, value);
  puts(frame);
}

static int give_up(const void *a, const void *b) { longjmp(outer, 9); }
static void last(void) { puts("registered first, run last"); }
static void first(void) { puts("registered last, run first"); }
static void once(void) { puts("once"); }
__attribute__((constructor(200))) static void late(void) { puts("constructor 200"); }
__attribute__((constructor(101))) static void early(void) { puts("constructor 101"); }
__attribute__((destructor)) static void destroy(void) { puts("destructor"); }

int main(int argc, char **argv) {
  printf("%d %d\n", argc, argv[argc] == NULL);
  atexit(last);
  atexit(first);
  struct pet pets[] = {{"cat", 4}, {"hen", 2}, {"ant", 6}, {"dog", 4}, {"eel", 0}, {"owl", 2}};
  qsort(pets, 6, sizeof *pets, by_legs);
  for (int i = 0; i < 6; i++) puts(pets[i].name);

  int numbers[300];
  srand(5);
  for (int i = 0; i < 300; i++) numbers[i] = rand() % 1000;
  qsort(numbers, 300, sizeof *numbers, by_value);
  qsort(numbers, 0, sizeof *numbers, by_value);
  for (int key = 0; key < 40; key++) {
    int *found = (bsearch)(&key, numbers, 300, sizeof *numbers, by_value);
    printf("%d ", found ? *found : -1);
  }

  volatile int rounds = 0;
  switch (setjmp(outer)) {
    case 0:
      if (setjmp(inner) == 1) printf("inner %d\n", ++rounds);
      descend(5, rounds < 3 ? inner : outer, rounds < 3 ? 0 : 7);
    case 7:
      puts("outer");
      qsort(numbers, 2, sizeof *numbers, give_up);
    default: puts("left qsort");
  }

  static pthread_once_t flag = PTHREAD_ONCE_INIT;
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  for (int i = 0; i < 2; i++) {
    pthread_mutex_lock(&mutex);
    pthread_once(&flag, once);
    pthread_mutex_unlock(&mutex);
  }
  exit(4);
}
