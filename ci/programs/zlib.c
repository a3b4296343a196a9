// Compresses standard input at several levels, inflates it again in small pieces, and compares.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum { CAPACITY = 1 << 20, PIECE = 700 };

static int inflates_to(unsigned char *packed, size_t packed_size, const unsigned char *text,
                       size_t size) {
  z_stream stream = {.next_in = packed, .avail_in = packed_size};
  int status = inflateInit(&stream);
  while (status == Z_OK) {
    unsigned char piece[PIECE];
    size_t start = stream.total_out;
    stream.next_out = piece;
    stream.avail_out = PIECE;
    status = inflate(&stream, Z_NO_FLUSH);
    if (stream.total_out > size || memcmp(piece, text + start, stream.total_out - start)) return 0;
  }
  return status == Z_STREAM_END && stream.total_out == size && inflateEnd(&stream) == Z_OK;
}

int main(void) {
  unsigned char *text = malloc(CAPACITY);
  size_t size = fread(text, 1, CAPACITY, stdin);
  printf("%zu bytes, crc %08lx, adler %08lx\n", size, crc32(0, text, size), adler32(1, text, size));
  for (int level = 0; level <= 9; level += 3) {
    uLongf packed_size = compressBound(size);
    unsigned char *packed = malloc(packed_size);
    if (compress2(packed, &packed_size, text, size, level) != Z_OK) return 1;
    printf("level %d: %lu bytes, crc %08lx\n", level, packed_size, crc32(0, packed, packed_size));
    if (!inflates_to(packed, packed_size, text, size)) return 2;
    packed[packed_size / 2] ^= 0x10;
    if (inflates_to(packed, packed_size, text, size)) return 3;
    free(packed);
  }
  free(text);
  return 0;
}
