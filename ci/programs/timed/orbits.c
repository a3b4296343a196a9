// Floating point on an array of structs.
#include <math.h>
#include <stdio.h>

enum { BODIES = 8, STEPS = 6000 };
struct body {
  double place[3], speed[3], mass;
};

static void attract(struct body *a, struct body *b, double time) {
  double apart[3], square = 0.01;
  for (int k = 0; k < 3; k++) {
    apart[k] = a->place[k] - b->place[k];
    square += apart[k] * apart[k];
  }
  double pull = time / (square * sqrt(square));
  for (int k = 0; k < 3; k++) {
    a->speed[k] -= apart[k] * b->mass * pull;
    b->speed[k] += apart[k] * a->mass * pull;
  }
}

int main(void) {
  struct body bodies[BODIES];
  for (int i = 0; i < BODIES; i++)
    bodies[i] = (struct body){{i, i * i % 5, i % 3}, {0.1 * (i % 2), 0.05 * i, 0}, 1.0 / (i + 1)};
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < BODIES; i++)
      for (int j = 0; j < i; j++) attract(&bodies[i], &bodies[j], 0.001);
    for (int i = 0; i < BODIES; i++)
      for (int k = 0; k < 3; k++) bodies[i].place[k] += 0.001 * bodies[i].speed[k];
  }
  printf("%.9f %.9f\n", bodies[0].place[0], bodies[BODIES - 1].speed[2]);
  return 0;
}
