// RUN: %compare %s --clang=-ffunction-sections -function-sections

int main(void) {
  __asm__ volatile(".pushsection .text\n ud2\n .popsection");
  return 0;
}
