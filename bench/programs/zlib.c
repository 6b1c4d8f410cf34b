// Compression: tight integer loops under register pressure.
// sources: {gcc}/zlib/adler32.c {gcc}/zlib/crc32.c {gcc}/zlib/compress.c {gcc}/zlib/uncompr.c
// sources: {gcc}/zlib/deflate.c {gcc}/zlib/trees.c {gcc}/zlib/zutil.c
// sources: {gcc}/zlib/inflate.c {gcc}/zlib/inffast.c {gcc}/zlib/inftrees.c
// flags: -I{gcc}/zlib -DHAVE_UNISTD_H
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include "workload.h"

enum { SIZE = 1 << 19 };
static unsigned char text[SIZE], packed[SIZE * 2], unpacked[SIZE];

int main(int argc, char** argv) {
  fill_with_words(text, SIZE);
  for (int round = rounds(argc, argv); round > 0; round--) {
    uLongf packed_size = sizeof packed, size = SIZE;
    if (compress2(packed, &packed_size, text, SIZE, 1 + round % 7) != Z_OK) return 1;
    for (int i = 0; i < 8; i++)
      if (uncompress(unpacked, &size, packed, packed_size) != Z_OK) return 2;
    if (memcmp(text, unpacked, SIZE) != 0) return 3;
    printf("%lu %08lx\n", packed_size, crc32(0, packed, packed_size));
  }
}
