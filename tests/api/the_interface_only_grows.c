// Version 1 of lathe.h, as programs have been built against it. Add to this file, and never change what it has.
//
// DEFINE: %{strict} = -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror -fsyntax-only -I%root/include
// RUN: gcc -std=c99 %{strict} %s
// RUN: g++ -std=c++17 -fno-exceptions %{strict} -x c++ %root/include/lathe/lathe.hpp
//
// Each library shows just these functions, and what debuggers look for.
// RUN: grep -v '^//' %s | grep -oE 'lathe_[a-z_]+\(' | tr -d '(' | sort > %t
// DEFINE: %{compare} = sed 's/@@LATHE_.*//; /^LATHE_/d; /^__jit_debug_/d; /^$/d; /:$/d' | sort | diff %t -
// RUN: llvm-nm -j --defined-only -D %build/liblathe.so | %{compare}
// RUN: llvm-nm -j --defined-only -g %build/liblathe.a | %{compare}
// RUN: llvm-readelf -d %build/liblathe.so | grep 'soname: .liblathe.so.1.$'

#include <lathe/lathe.h>

typedef lathe_context* Context;
typedef lathe_module* Module;
typedef lathe_type* Type;
typedef lathe_value* Value;
typedef lathe_block* Block;

#define KEEPS(name, number) typedef char keeps_##name[name == number ? 1 : -1];
KEEPS(LATHE_OK, 0) KEEPS(LATHE_INVALID, 1) KEEPS(LATHE_UNSUPPORTED, 2) KEEPS(LATHE_OUT_OF_MEMORY, 3)
KEEPS(LATHE_INTERNAL_ERROR, 4)
KEEPS(LATHE_OBJECT, 0) KEEPS(LATHE_ASSEMBLY, 1) KEEPS(LATHE_IR, 2)
KEEPS(LATHE_LOCAL, 1) KEEPS(LATHE_WEAK, 2) KEEPS(LATHE_CONSTANT, 4) KEEPS(LATHE_THREAD_LOCAL, 8)
KEEPS(LATHE_AT_RESULT, -1) KEEPS(LATHE_AT_FUNCTION, -2)
KEEPS(LATHE_ADD, 0x100) KEEPS(LATHE_SUB, 0x101) KEEPS(LATHE_MUL, 0x102) KEEPS(LATHE_UDIV, 0x103)
KEEPS(LATHE_SDIV, 0x104) KEEPS(LATHE_UREM, 0x105) KEEPS(LATHE_SREM, 0x106) KEEPS(LATHE_SHL, 0x107)
KEEPS(LATHE_LSHR, 0x108) KEEPS(LATHE_ASHR, 0x109) KEEPS(LATHE_AND, 0x10a) KEEPS(LATHE_OR, 0x10b)
KEEPS(LATHE_XOR, 0x10c) KEEPS(LATHE_FADD, 0x10d) KEEPS(LATHE_FSUB, 0x10e) KEEPS(LATHE_FMUL, 0x10f)
KEEPS(LATHE_FDIV, 0x110) KEEPS(LATHE_FREM, 0x111) KEEPS(LATHE_EQ, 0x200) KEEPS(LATHE_NE, 0x201) KEEPS(LATHE_UGT, 0x202)
KEEPS(LATHE_UGE, 0x203) KEEPS(LATHE_ULT, 0x204) KEEPS(LATHE_ULE, 0x205) KEEPS(LATHE_SGT, 0x206) KEEPS(LATHE_SGE, 0x207)
KEEPS(LATHE_SLT, 0x208) KEEPS(LATHE_SLE, 0x209) KEEPS(LATHE_FOEQ, 0x300) KEEPS(LATHE_FOGT, 0x301)
KEEPS(LATHE_FOGE, 0x302) KEEPS(LATHE_FOLT, 0x303) KEEPS(LATHE_FOLE, 0x304) KEEPS(LATHE_FONE, 0x305)
KEEPS(LATHE_FORD, 0x306) KEEPS(LATHE_FUNO, 0x307) KEEPS(LATHE_FUEQ, 0x308) KEEPS(LATHE_FUGT, 0x309)
KEEPS(LATHE_FUGE, 0x30a) KEEPS(LATHE_FULT, 0x30b) KEEPS(LATHE_FULE, 0x30c) KEEPS(LATHE_FUNE, 0x30d)
KEEPS(LATHE_FNEG, 0x400) KEEPS(LATHE_FREEZE, 0x401) KEEPS(LATHE_TRUNC, 0x500) KEEPS(LATHE_ZEXT, 0x501)
KEEPS(LATHE_SEXT, 0x502) KEEPS(LATHE_FPTOUI, 0x503) KEEPS(LATHE_FPTOSI, 0x504) KEEPS(LATHE_UITOFP, 0x505)
KEEPS(LATHE_SITOFP, 0x506) KEEPS(LATHE_FPTRUNC, 0x507) KEEPS(LATHE_FPEXT, 0x508) KEEPS(LATHE_PTRTOINT, 0x509)
KEEPS(LATHE_INTTOPTR, 0x50a) KEEPS(LATHE_BITCAST, 0x50b)

const char* lathe_version(void);
Context lathe_context_new(void);
void lathe_context_free(Context);
int lathe_last_status(const lathe_context*);
const char* lathe_last_error(const lathe_context*);
int lathe_set_option(Context, const char*, const char*);
Module lathe_module_from_ir(Context, const char*, const void*, size_t);
Module lathe_module_new(Context, const char*);
void lathe_module_free(Module);
int lathe_compile(Module, int, const char**, size_t*);
int lathe_jit_set_resolver(Context, void* (*)(void*, const char*), void*);
lathe_code* lathe_jit_add(Module);
void* lathe_jit_lookup(Context, const char*);
int lathe_jit_remove(Context, lathe_code*);
Type lathe_type_void(Module);
Type lathe_type_int(Module, unsigned);
Type lathe_type_float(Module, unsigned);
Type lathe_type_pointer(Module);
Type lathe_type_vector(Module, Type, unsigned);
Type lathe_type_array(Module, Type, uint64_t);
Type lathe_type_struct(Module, Type const*, size_t);
Type lathe_type_function(Module, Type, Type const*, size_t, int);
Value lathe_const_int(Module, Type, int64_t);
Value lathe_const_float(Module, Type, double);
Value lathe_const_zero(Module, Type);
Value lathe_const_bytes(Module, const void*, size_t);
Value lathe_const_members(Module, Type, Value const*, size_t);
Value lathe_add_function(Module, const char*, Type, unsigned);
Value lathe_add_variable(Module, const char*, Type, unsigned);
int lathe_set_initializer(Module, Value, Value);
int lathe_add_attribute(Module, Value, int, const char*, Type);
Value lathe_parameter(Module, Value, unsigned);
Block lathe_add_block(Module, Value);
int lathe_build_at(Module, Block);
Value lathe_build_unary(Module, int, Value);
Value lathe_build_binary(Module, int, Value, Value);
Value lathe_build_cast(Module, int, Value, Type);
Value lathe_build_select(Module, Value, Value, Value);
Value lathe_build_extract(Module, Value, Value);
Value lathe_build_insert(Module, Value, Value, Value);
Value lathe_build_alloca(Module, Type, Value);
Value lathe_build_load(Module, Type, Value);
int lathe_build_store(Module, Value, Value);
Value lathe_build_element(Module, Type, Value, Value const*, size_t);
Value lathe_build_call(Module, Type, Value, Value const*, size_t);
Value lathe_build_phi(Module, Type);
int lathe_add_incoming(Module, Value, Value, Block);
int lathe_build_return(Module, Value);
int lathe_build_jump(Module, Block);
int lathe_build_branch(Module, Value, Block, Block);
int lathe_build_switch(Module, Value, Block, Value const*, Block const*, size_t);
int lathe_build_unreachable(Module);
