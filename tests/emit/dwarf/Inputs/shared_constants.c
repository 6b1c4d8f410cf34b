// Each number is an array's bound in the metadata, and is used twice by the code, with all the others in between.
#define TEN(step, tens) \
  step(tens##0) step(tens##1) step(tens##2) step(tens##3) step(tens##4) step(tens##5) step(tens##6) step(tens##7)
#define ALL(step) TEN(step, 1) TEN(step, 2) TEN(step, 3) TEN(step, 4) TEN(step, 5) TEN(step, 6)
#define DECLARE(number) char array##number[number];
#define USE(number) sum = number - sum, sum = sum << (number - sum);

ALL(DECLARE)

int main(void) {
  long sum = 1;
  ALL(USE)
  ALL(USE)
  return sum;
}
