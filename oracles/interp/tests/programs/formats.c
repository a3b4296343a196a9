// The printf and scanf families.
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void report(const char *format, ...) {
  va_list first, second;
  va_start(first, format);
  va_copy(second, first);
  int length = vsnprintf(NULL, 0, format, first);
  char *text = malloc(length + 1);
  vsprintf(text, format, second);
  va_end(second);
  va_end(first);
  va_start(first, format);
  vprintf(format, first);
  va_end(first);
  printf(" = %s (%d)\n", text, length);
  free(text);
}

int main(void) {
  const char *flags[] = {"", "-", "+", " ", "#", "0", "+0", "-#", "#0"};
  const char *sizes[] = {"", "9", ".0", ".4", "12.3"};
  const int integers[] = {0, 7, -42, INT_MIN};
  const double reals[] = {0.0, -0.0, 0.5, 2.5, -1234.5678, 1e-7, 99999.5, 1e21, 5e-324, INFINITY, NAN};
  char format[16];
  for (int f = 0; f < 9; f++)
    for (int s = 0; s < 5; s++) {
      for (const char *c = "diuoxX"; *c; c++) {
        sprintf(format, "%%%s%s%c|", flags[f], sizes[s], *c);
        for (int i = 0; i < 4; i++) printf(format, integers[i]);
        putchar('\n');
      }
      for (const char *c = "fFeEgGaA"; *c; c++) {
        sprintf(format, "%%%s%s%c|", flags[f], sizes[s], *c);
        for (int i = 0; i < 11; i++) printf(format, reals[i]);
        putchar('\n');
      }
    }
  printf("%hhd %hhu %hd %hu %ld %lu %lld %llx %zu %zd %td %jd\n", 300, -1, 70000, -1, LONG_MIN, ULONG_MAX,
         LLONG_MAX, -1LL, sizeof(int), (size_t)-2, (long)-3, INTMAX_MIN);
  char unterminated[3] = {'a', 'b', 'c'};
  printf("[%5s] [%-5s] [%.3s] [%*d] [%*d] [%.*f] [%.*s] [%3c] %% %p\n", "ab", "\xff", unterminated, 4, 1, -4, 2,
         2, 1.005, -1, "all", 'x', (void *)0);
  printf("%Lf %.3Le %Lg %.25Lf %.20g\n", 1.5L, 1e100L, 1 / 3.0L, 0.1L, 0.1);
  char small[6];
  int count, length = snprintf(small, sizeof small, "%d%n%s", 1234, &count, "5678");
  printf("%d %d %s\n", length, count, small);
  report("%d %s %.2f %ld %c %d %d %d %g %Lg", 1, "two", 3.0, 4L, '5', 6, 7, 8, 9.5, 10.5L);

  int a, b, c, used;
  unsigned char byte;
  long big;
  float single;
  double real;
  char word[8], set[8], letters[3] = "";
  int matched = sscanf(" 12 0x1f 017 300,-9000000000 1.5e3 -.25 longerword", "%d %i %i %hhu ,%ld%f%lf %4s%n", &a,
                       &b, &c, &byte, &big, &single, &real, word, &used);
  printf("%d: %d %d %d %d %ld %g %g %s %d\n", matched, a, b, c, byte, big, single, real, word, used);
  matched = sscanf("abc]-9% xy 12345", "%[]a-c-]%*d%% %2c%2x%o", set, letters, &a, &b);
  printf("%d: %s %s %d %d\n", matched, set, letters, a, b);
  printf("%d %d %d\n", sscanf("", "%d", &a), sscanf("x", "%d", &a), sscanf("k=v", "%[^=]=%d", set, &a));
}
