/* Each case and label has a `movs` of its own number, by which a listing shows that it was found. */
__attribute__((noipa, noinline)) int mark(int number) {
  __asm__ volatile("" : "+r"(number));
  return number;
}

#define CASE(n) case n + 3: total += mark(n * 7 + total) ^ n; __asm__ volatile("movs r0, #" #n ::: "r0", "cc"); break;

__attribute__((noipa, noinline)) int choose(const unsigned char* codes) {
  int total = 0;
  for (; *codes; ++codes) {
    switch (*codes) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) }
  }
  return total;
}

#define LABEL(n) label##n: total += mark(total) ^ n; __asm__ volatile("movs r1, #" #n ::: "r1", "cc"); goto* labels[*codes++];

__attribute__((noipa, noinline)) int interpret(const unsigned char* codes) {
  static const void* const labels[] = {&&label0, &&label1, &&label2, &&label3, &&done};
  int total = 0;
  goto* labels[*codes++];
  LABEL(0) LABEL(1) LABEL(2) LABEL(3)
done:
  return total;
}

void _start(const unsigned char* codes) {
  for (;;) codes += choose(codes) + interpret(codes);
}
