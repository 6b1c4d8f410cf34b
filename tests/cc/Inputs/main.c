#include "greet.h"

#ifndef NAME
#define NAME "world"
#endif

int main(void) { return greet(NAME) - 1; }
