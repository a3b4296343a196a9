// The standard streams. Standard input holds this file.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  char line[20], word[32];
  int first = getchar(), second = fgetc(stdin);
  printf("%c%c %d\n", first, second, ungetc('#', stdin));
  for (int i = 0; i < 4; i++) printf("[%s]\n", fgets(line, sizeof line, stdin));
  printf("%d %s\n", scanf("%*s %31s", word), word);
  char *whole = NULL;
  size_t capacity = 0;
  for (int i = 0; i < 3; i++) printf("%zd %s", getline(&whole, &capacity, stdin), whole);
  free(whole);
  size_t pieces = 0;
  while (fread(line, 7, 2, stdin) == 2) pieces++;
  printf("%zu %d %d %d\n", pieces, feof(stdin) != 0, ferror(stdin), getc(stdin));
  clearerr(stdin);
  printf("%d %d %d\n", feof(stdin), fileno(stdin), fileno(stderr));
  puts(fgets(line, sizeof line, stdin) ? "more" : "end");

  fputs("fputs ", stdout);
  printf("%zu", fwrite("fwrite!", 3, 2, stdout));
  printf("%d", fputc(0x100 + 'c', stdout));
  putc_unlocked('\n', stdout);
  printf("%d %d\n", fputc('x', stdin), ferror(stdin) != 0);
  fflush(NULL);
  write(STDOUT_FILENO, "write\n", 6);
  printf("%p ", (void *)fopen("/no/such/file", "r"));
  printf("%d %p\n", errno == ENOENT, (void *)getenv("NO_SUCH_VARIABLE"));
  return 3;
}
