// <math.h>, <time.h>, and the arithmetic and allocation of <stdlib.h>.
#define _GNU_SOURCE
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNARY(name) printf(#name " %.13g %.5g\n", tidy(name(x)), tidy(name##f(x)));
#define BINARY(name) printf(#name " %.13g %.5g\n", tidy(name(x, y)), tidy(name##f(x, y)));

// The sign of a computed NaN is not specified.
static double tidy(double x) { return isnan(x) ? NAN : x; }

int main(void) {
  volatile double inputs[] = {0.0, -0.5, 0.75, 2.5, -7.0, 30.25};
  for (int i = 0; i < 6; i++) {
    double x = inputs[i], y = inputs[(i + 2) % 6], whole;
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
    UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2)
    UNARY(log10) UNARY(log1p) UNARY(sqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
    UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint) UNARY(fabs) UNARY(logb)
    BINARY(pow) BINARY(atan2) BINARY(fmod) BINARY(hypot) BINARY(remainder) BINARY(fmin) BINARY(fmax)
    BINARY(fdim) BINARY(copysign) BINARY(nextafter)
    int exponent;
    double mantissa = frexp(x, &exponent), fraction = modf(x, &whole);
    printf("%g %d %g %g %g %g %ld %ld %g\n", mantissa, exponent, fraction, whole, ldexp(x, i), scalbnf(x, -i),
           lround(x), lrint(x), fma(x, y, 1));
    errno = 0;
    volatile double logarithm = log(x);
    printf("errno %d\n", errno);
  }

  volatile int seven = 7;
  div_t small = div(-seven, 2);
  ldiv_t large = ldiv(seven, -2);
  printf("%d %d %ld %ld %d %ld\n", small.quot, small.rem, large.quot, large.rem, abs(-seven), labs(seven));
  printf("%d %d\n", rand(), rand());

  void *block;
  printf("%d ", posix_memalign(&block, 64, 10));
  printf("%d\n", (int)((uintptr_t)block % 64));
  free(block);

  time_t moments[] = {0, 951782400, -86401, 4102444799};
  for (int i = 0; i < 4; i++) {
    char text[200];
    struct tm parts = *gmtime(&moments[i]);
    strftime(text, sizeof text, "%c|%a %A %b %B %d %e %H %I %j %m %M %p %S %U %w %x %X %y %Y %%|%F %T %z", &parts);
    printf("%s %s", text, asctime(&parts));
    parts.tm_mon += 14;
    parts.tm_mday -= 40;
    time_t later = timegm(&parts);
    printf("%g %d %d %d\n", difftime(later, moments[i]), parts.tm_mon, parts.tm_wday, parts.tm_yday);
  }
  clock_t start = clock();
  printf("%d %d\n", time(NULL) > 0, clock() >= start);
  printf("%s %s\n", setlocale(LC_ALL, NULL), localeconv()->decimal_point);
}
