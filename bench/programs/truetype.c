// A font rasteriser: branchy scalar floating point and small structs.
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>
#include <stdio.h>
#include "workload.h"

static unsigned char file[1 << 21];

int main(int argc, char** argv) {
  FILE* stream = fopen("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "rb");
  stbtt_fontinfo font;
  if (!stream || !fread(file, 1, sizeof file, stream) || !stbtt_InitFont(&font, file, 0)) return 1;
  for (int round = rounds(argc, argv); round > 0; round--) {
    uint32_t sum = 0;
    float scale = stbtt_ScaleForPixelHeight(&font, 30 + round);
    for (int code = 33; code < 1200; code++) {
      int width = 0, height = 0;
      unsigned char* glyph = code < 64 ? stbtt_GetCodepointSDF(&font, scale, code, 2, 128, 32, &width, &height, 0, 0)
                                       : stbtt_GetCodepointBitmap(&font, 0, scale, code, &width, &height, 0, 0);
      if (glyph) sum = checksum(sum, glyph, (size_t)width * height);
      free(glyph);
    }
    printf("%08x\n", sum);
  }
}
