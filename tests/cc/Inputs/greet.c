#include "greet.h"

#include <stdio.h>

int greetings;

int greet(const char* name) {
  printf("hello, %s\n", name);
  return ++greetings;
}
