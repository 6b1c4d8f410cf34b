// libgcc's routines for single words, which code for a reduced processor calls. This file is compiled for a full one.

int __mulsi3(unsigned a, unsigned b) { return a * b; }
int __divsi3(int a, int b) { return a / b; }
int __modsi3(int a, int b) { return a % b; }
unsigned __udivsi3(unsigned a, unsigned b) { return a / b; }
unsigned __umodsi3(unsigned a, unsigned b) { return a % b; }
unsigned __ashlsi3(unsigned a, unsigned count) { return a << count; }
int __ashrsi3(int a, unsigned count) { return a >> count; }
unsigned __lshrsi3(unsigned a, unsigned count) { return a >> count; }
