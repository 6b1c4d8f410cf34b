// JPEG and PNG codecs and a resampler: floats, SSE2 intrinsics, vectorised loops.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include "workload.h"

enum { SIDE = 320, SMALL = 211, BYTES = SIDE * SIDE * 3 };
static unsigned char pixels[BYTES], file[BYTES * 2], small[SMALL * SMALL * 3];
static int file_size;

static void append(void* unused, void* data, int size) {
  memcpy(file + file_size, data, size);
  file_size += size;
}

static uint32_t decode_and_shrink(void) {
  int width, height, channels;
  unsigned char* image = stbi_load_from_memory(file, file_size, &width, &height, &channels, 3);
  if (!image) exit(1);
  stbir_resize_uint8(image, width, height, 0, small, SMALL, SMALL, 0, 3);
  stbi_image_free(image);
  file_size = 0;
  return checksum(0, small, sizeof small);
}

int main(int argc, char** argv) {
  uint32_t state = 1;
  for (int i = 0; i < BYTES; i++) pixels[i] = (i / 3 % SIDE ^ i / 3 / SIDE) * (i % 3 + 1) + next_random(&state) % 8;
  for (int round = rounds(argc, argv); round > 0; round--) {
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 3, pixels, 80 + round % 20);
    uint32_t jpeg = decode_and_shrink();
    stbi_write_png_to_func(append, NULL, SIDE, SIDE, 3, pixels, 0);
    printf("%08x %08x\n", jpeg, decode_and_shrink());
  }
}
