#include <lathe/lathe.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static lathe_context* context;

void start_jit(const char* level) {
  context = lathe_context_new();
  lathe_set_option(context, "O", level);
}

Function compile(const char* name, long constant) {
  lathe_module* m = lathe_module_new(context, name);
  lathe_type* i64 = lathe_type_int(m, 64);
  lathe_value* f = lathe_add_function(m, name, lathe_type_function(m, i64, (lathe_type*[]){i64, i64}, 2, 0), 0);
  lathe_value *a = lathe_parameter(m, f, 0), *b = lathe_parameter(m, f, 1);
  lathe_value *zero = lathe_const_int(m, i64, 0), *one = lathe_const_int(m, i64, 1);
  lathe_block *entry = lathe_add_block(m, f), *loop = lathe_add_block(m, f), *done = lathe_add_block(m, f);

  lathe_build_at(m, entry);
  lathe_value* x = lathe_build_binary(m, LATHE_ADD, a, lathe_const_int(m, i64, constant));
  lathe_value* seed = lathe_build_binary(m, LATHE_XOR, lathe_build_binary(m, LATHE_MUL, x, b), a);
  lathe_value* last = lathe_build_binary(m, LATHE_AND, b, lathe_const_int(m, i64, 7));
  lathe_build_jump(m, loop);

  lathe_build_at(m, loop);
  lathe_value *i = lathe_build_phi(m, i64), *hash = lathe_build_phi(m, i64);
  lathe_value* high = lathe_build_binary(m, LATHE_SHL, hash, lathe_const_int(m, i64, 5));
  lathe_value* low = lathe_build_binary(m, LATHE_LSHR, hash, lathe_const_int(m, i64, 3));
  lathe_value* mixed = lathe_build_binary(m, LATHE_XOR, lathe_build_binary(m, LATHE_ADD, high, low), i);
  lathe_value* next = lathe_build_binary(m, LATHE_ADD, i, one);
  lathe_build_branch(m, lathe_build_binary(m, LATHE_SLE, next, last), loop, done);
  lathe_add_incoming(m, i, zero, entry);
  lathe_add_incoming(m, i, next, loop);
  lathe_add_incoming(m, hash, seed, entry);
  lathe_add_incoming(m, hash, mixed, loop);

  lathe_build_at(m, done);
  lathe_value* difference = lathe_build_binary(m, LATHE_SUB, mixed, x);
  lathe_value* is_negative = lathe_build_binary(m, LATHE_SLT, difference, zero);
  lathe_value* negated = lathe_build_binary(m, LATHE_SUB, zero, difference);
  lathe_build_return(m, lathe_build_binary(m, LATHE_OR, lathe_build_select(m, is_negative, negated, difference), one));

  if (!lathe_jit_add(m)) {
    fprintf(stderr, "%s\n", lathe_last_error(context));
    exit(1);
  }
  lathe_module_free(m);
  return (Function)lathe_jit_lookup(context, name);
}
