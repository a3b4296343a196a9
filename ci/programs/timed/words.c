// Bytes and short strings: counting words in a hash table, with the C library.
#include <stdio.h>
#include <string.h>

enum { SLOTS = 1 << 14, WORDS = 120000 };
static struct entry {
  char word[12];
  int count;
} table[SLOTS];

static unsigned hash(const char *word) {
  unsigned value = 2166136261;
  while (*word) value = (value ^ (unsigned char)*word++) * 16777619;
  return value;
}

static struct entry *find(const char *word) {
  unsigned slot = hash(word) % SLOTS;
  while (table[slot].count && strcmp(table[slot].word, word)) slot = (slot + 1) % SLOTS;
  if (!table[slot].count) memcpy(table[slot].word, word, strlen(word) + 1);
  return &table[slot];
}

static void invent(char *word, unsigned *state) {
  *state = *state * 1664525 + 1013904223;
  int length = 3 + (*state >> 30);
  for (int i = 0; i < length; i++) word[i] = "etao"[*state >> (10 + 2 * i) & 3];
  word[length] = 0;
}

int main(void) {
  unsigned state = 1, distinct = 0;
  for (int i = 0; i < WORDS; i++) {
    char word[12];
    invent(word, &state);
    distinct += find(word)->count++ == 0;
  }
  printf("%u %d\n", distinct, find("tea")->count);
  return 0;
}
