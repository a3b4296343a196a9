// A stack machine that counts primes: one large switch.
#include <stdio.h>

enum op { PUSH, GET, SET, ADD, MUL, REM, LESS, JUMP, JUMP_IF_ZERO, STOP };
enum variable { N, DIVISOR, PRIMES };

static const short program[] = {
    /*  0 */ PUSH, 2, SET, N,
    /*  4 */ PUSH, 2, SET, DIVISOR,
    /*  8 */ GET, N, GET, DIVISOR, GET, DIVISOR, MUL, LESS, JUMP_IF_ZERO, 27,
    /* 18 */ GET, PRIMES, PUSH, 1, ADD, SET, PRIMES, JUMP, 43,
    /* 27 */ GET, N, GET, DIVISOR, REM, JUMP_IF_ZERO, 43,
    /* 34 */ GET, DIVISOR, PUSH, 1, ADD, SET, DIVISOR, JUMP, 8,
    /* 43 */ GET, N, PUSH, 1, ADD, SET, N,
    /* 50 */ PUSH, 9000, GET, N, LESS, JUMP_IF_ZERO, 4, STOP};

static void run(const short *code, long *variables) {
  long stack[16], *top = stack;
  for (const short *next = code;;) {
    switch (*next++) {
      case PUSH: *++top = *next++; break;
      case GET: *++top = variables[*next++]; break;
      case SET: variables[*next++] = *top--; break;
      case ADD: top--, top[0] += top[1]; break;
      case MUL: top--, top[0] *= top[1]; break;
      case REM: top--, top[0] %= top[1]; break;
      case LESS: top--, top[0] = top[0] < top[1]; break;
      case JUMP: next = code + *next; break;
      case JUMP_IF_ZERO: next = *top-- ? next + 1 : code + *next; break;
      default: return;
    }
  }
}

int main(void) {
  long variables[3] = {0};
  run(program, variables);
  printf("%ld\n", variables[PRIMES]);
  return 0;
}
