// <string.h>, <ctype.h>, and numbers from text.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Keeps the compiler from working out the answers.
static char *opaque(const char *text) {
  const char *volatile copy = text;
  return (char *)copy;
}

static int sign(int order) { return (order > 0) - (order < 0); }
static long place(const char *text, const char *found) { return found ? found - text : -1; }

int main(void) {
  const char *texts[] = {"", "a", "abc", "abd", "ABC", "b,a;;c", "\xe9", "abcabc"};
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) {
      char *a = opaque(texts[i]), *b = opaque(texts[j]);
      printf("%d %d %d %d %d %d ", sign(strcmp(a, b)), sign(strncmp(a, b, 2)), sign(strcoll(a, b)),
             sign(strcasecmp(a, b)), sign(strncasecmp(a, b, 2)), sign(memcmp(a, b, 1)));
      printf("%zu %zu %zu %zu %ld %ld %ld %ld %ld %ld\n", strlen(a), strnlen(a, 2), strspn(a, b), strcspn(a, b),
             place(a, strstr(a, b)), place(a, strpbrk(a, b)), place(a, strchr(a, *b)), place(a, strrchr(a, *b)),
             place(a, memchr(a, *b, strlen(a))), place(a, memrchr(a, *b, strlen(a))));
    }

  char buffer[24], unterminated[2] = {'x', 'y'};
  printf("%s ", strncat(strcat(strcpy(buffer, opaque("one")), opaque(",two")), opaque(";;three"), 4));
  printf("%ld %zu\n", stpcpy(buffer + 11, opaque("ree")) - buffer, strnlen(opaque(unterminated), 2));
  char *copy = strdup(buffer), *part = strndup(opaque(unterminated), 2), *rest;
  for (char *token = strtok(buffer, ",;"); token; token = strtok(NULL, ",;")) puts(token);
  for (char *token = strtok_r(copy, "e", &rest); token; token = strtok_r(NULL, "e", &rest)) puts(token);
  strncpy(buffer, part, 5);
  memmove(buffer + 1, buffer, 4);
  fwrite(buffer, 1, 6, stdout);
  printf("%s, %s\n", strerror(ENOENT), strerror(ERANGE));
  free(copy);
  free(part);

  int (*tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                         islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int c = EOF; c < 256; c++) {
    for (int i = 0; i < 12; i++) putchar('0' + !!tests[i](c));
    printf(" %d %d %d %d %d\n", isalpha(c), ispunct(c), toupper(c), tolower(c), (toupper)(c));
  }

  const char *numbers[] = {"", " +12x", "-0x1Fg", "0x", "0777", "99999999999999999999", "-9223372036854775808",
                           "-1", "1.5e+", "1e-400", "1e400", ".5E1", "-0x1.8p1", "infinity!", "NaN", "0.1", "zz"};
  for (int i = 0; i < 17; i++) {
    char *text = opaque(numbers[i]), *end;
    for (int base = 0; base <= 36; base += base ? 10 : 16) {
      errno = 0;
      long value = strtol(text, &end, base);
      printf("%ld %ld %d %llu, ", value, end - text, errno, strtoull(text, NULL, base));
    }
    errno = 0;
    double value = strtod(text, &end);
    printf("%a %ld %d ", value, end - text, errno);
    printf("%a %Lg %d %g\n", strtof(text, NULL), strtold(text, NULL), atoi(text), atof(text));
  }
}
