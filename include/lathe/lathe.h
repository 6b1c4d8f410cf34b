/* Lathe as a library: compiles LLVM IR, given as text or bitcode or built by calls, to an object, to assembly, or to
 * code in this process.
 *
 * This interface only grows. A program that is built against it runs with every later liblathe.so.1.
 *
 * Errors. A call that fails returns a status other than LATHE_OK, or a null handle, and lathe_last_error says why.
 * The library never aborts or prints. A null handle is an error, not a crash, so checks may wait for the last call.
 *
 * Threads. A context, together with its modules, is for one thread at a time. Contexts share nothing. Any thread may
 * run the code that the JIT has made.
 *
 * Memory. Strings and arrays are copied: no call keeps a pointer to them. */
#ifndef LATHE_LATHE_H
#define LATHE_LATHE_H

#include <stddef.h>
#include <stdint.h>

/* Rises whenever something is added to this file. */
#define LATHE_API_VERSION 1

#if defined(__GNUC__)
#define LATHE_API __attribute__((visibility("default")))
#else
#define LATHE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lathe_context lathe_context; /* Options, the last error, and a JIT. */
typedef struct lathe_module lathe_module;   /* Functions and variables, not yet compiled. */
typedef struct lathe_code lathe_code;       /* A module in the JIT. */

/* Later versions may add kinds of failure. */
typedef int lathe_status;
enum {
  LATHE_OK = 0,
  LATHE_INVALID = 1,     /* The IR or a call is wrong, a symbol is missing, or the system refused. */
  LATHE_UNSUPPORTED = 2, /* The IR is valid, but needs something that Lathe lacks. */
  LATHE_OUT_OF_MEMORY = 3,
  LATHE_INTERNAL_ERROR = 4 /* A bug in Lathe. */
};

/* The release, such as "0.1.0". */
LATHE_API const char* lathe_version(void);

/* ---- Contexts ---- */

/* Null if there is no memory. */
LATHE_API lathe_context* lathe_context_new(void);
/* Removes all code from the context's JIT, newest first. Its modules may be freed before or after. */
LATHE_API void lathe_context_free(lathe_context* context);

/* These describe the latest call that failed on the context or on one of its modules. If none has, they give LATHE_OK
 * and "". The text lasts until the next failure. */
LATHE_API lathe_status lathe_last_status(const lathe_context* context);
LATHE_API const char* lathe_last_error(const lathe_context* context);

/* Sets an option for all later compilations. The names and values are those of the command's flags, which are llc's.
 * Where there is a list, the first is the default.
 *
 *   "O"                      "2", "0", "1", "3"
 *   "mtriple", "march"       in place of the module's; "" for the module's own
 *   "mcpu"                   for functions that name none; on x86-64, "native" is this machine's
 *   "mattr"                  such as "+avx2,-fma", applied after each function's own features
 *   "default-mattr"          the same, for functions that name no features
 *   "float-abi"              "default", "soft", "hard"
 *   "relocation-model"       "static", "pic"
 *   "code-model"             "default" (the module's), "small", "kernel", "medium", "large"
 *   "frame-pointer"          "none", "non-leaf", "all"
 *   "function-sections"      "false", "true"
 *   "data-sections"          "false", "true"
 *   "verify-machineinstrs"   "false", "true"
 *   "j"                      the most threads that one compilation may use; the default is "1"
 *   "process-symbols"        "true", "false": whether the JIT's code may use the symbols of this process
 *   "perf-map"               "false", "true": whether the JIT lists its functions for perf, in /tmp/perf-PID.map */
LATHE_API lathe_status lathe_set_option(lathe_context* context, const char* name, const char* value);

/* ---- Modules ---- */

/* A module's IR is checked when it is compiled. Its `name` starts each message about it, and may be null. */

/* From LLVM IR, as text or bitcode. */
LATHE_API lathe_module* lathe_module_from_ir(lathe_context* context, const char* name, const void* ir, size_t size);
/* An empty one, to be built by the calls further down. */
LATHE_API lathe_module* lathe_module_new(lathe_context* context, const char* name);
LATHE_API void lathe_module_free(lathe_module* module);

typedef int lathe_output;
enum {
  LATHE_OBJECT = 0,
  LATHE_ASSEMBLY = 1,
  LATHE_IR = 2 /* The text of LLVM IR, after the optimiser. */
};

/* On success `*bytes` and `*size` give the output, which a zero byte follows. It lasts until the module is next passed
 * to this function, or freed. `size` may be null. A module may be compiled any number of times, for any targets. */
LATHE_API lathe_status lathe_compile(lathe_module* module, lathe_output output, const char** bytes, size_t* size);

/* ---- The JIT ---- */

/* Gives the address of a symbol, or null if it has none. It may call lathe_jit_add and lathe_jit_lookup. */
typedef void* (*lathe_resolver)(void* data, const char* name);
/* The resolver may be null. */
LATHE_API lathe_status lathe_jit_set_resolver(lathe_context* context, lathe_resolver resolver, void* data);

/* Compiles a module for this machine, loads it into its context's JIT and runs its constructors. The module may then
 * be freed. What it only declares is sought, at once, in the code added before, then by the resolver, and then in the
 * process. */
LATHE_API lathe_code* lathe_jit_add(lathe_module* module);
/* The address of a function or variable, which the added code defines and which is not local. That of a thread-local
 * variable is the calling thread's. */
LATHE_API void* lathe_jit_lookup(lathe_context* context, const char* name);
/* Takes the code's names out of the JIT. Once no other code there refers to it, runs its destructors and frees its
 * memory, so no thread may still be running it. Its weak definitions keep their names until then. */
LATHE_API lathe_status lathe_jit_remove(lathe_context* context, lathe_code* code);

/* ---- Building a module ---- */

/* Everything here means what it does in LLVM's language reference. For what has no call, write the IR as text.
 *
 * These handles belong to the module that made them, need no freeing, and mean nothing when compared. After one call
 * has failed, every later one on that module does, and so does compiling it, each with that first error. */
typedef struct lathe_type lathe_type;
typedef struct lathe_value lathe_value;
typedef struct lathe_block lathe_block;

LATHE_API lathe_type* lathe_type_void(lathe_module* module);
LATHE_API lathe_type* lathe_type_int(lathe_module* module, unsigned bits);
/* Of 16, 32, 64, 80 or 128 bits. */
LATHE_API lathe_type* lathe_type_float(lathe_module* module, unsigned bits);
LATHE_API lathe_type* lathe_type_pointer(lathe_module* module);
LATHE_API lathe_type* lathe_type_vector(lathe_module* module, lathe_type* lane, unsigned count);
LATHE_API lathe_type* lathe_type_array(lathe_module* module, lathe_type* element, uint64_t count);
LATHE_API lathe_type* lathe_type_struct(lathe_module* module, lathe_type* const* members, size_t count);
LATHE_API lathe_type* lathe_type_function(lathe_module* module, lathe_type* result, lathe_type* const* parameters,
                                          size_t count, int is_variadic);

/* The number is truncated or sign-extended to the type. */
LATHE_API lathe_value* lathe_const_int(lathe_module* module, lathe_type* type, int64_t number);
/* The number is rounded to the type. */
LATHE_API lathe_value* lathe_const_float(lathe_module* module, lathe_type* type, double number);
/* Of any type that a value may have. */
LATHE_API lathe_value* lathe_const_zero(lathe_module* module, lathe_type* type);
/* An array of i8. */
LATHE_API lathe_value* lathe_const_bytes(lathe_module* module, const void* bytes, size_t size);
/* A vector, array or struct of constants. */
LATHE_API lathe_value* lathe_const_members(lathe_module* module, lathe_type* type, lathe_value* const* members,
                                           size_t count);

/* Flags of functions and variables. With none, the linkage is external. */
enum {
  LATHE_LOCAL = 1, /* Other modules do not see it. It may then have a null name. */
  LATHE_WEAK = 2,  /* Another definition may take its place; as a declaration, it may be missing. */
  LATHE_CONSTANT = 4,
  LATHE_THREAD_LOCAL = 8
};

/* These give the address, which is a constant. Without a block or an initialiser, it is only declared. A function
 * whose name starts with "llvm." is that intrinsic. */
LATHE_API lathe_value* lathe_add_function(lathe_module* module, const char* name, lathe_type* type, unsigned flags);
LATHE_API lathe_value* lathe_add_variable(lathe_module* module, const char* name, lathe_type* type, unsigned flags);
LATHE_API lathe_status lathe_set_initializer(lathe_module* module, lathe_value* variable, lathe_value* constant);

/* Gives a function or a call an attribute. `position` is a parameter's index, or one of these.
 *
 *   LATHE_AT_FUNCTION   "alwaysinline", "cold", "noinline", "noreturn", "nounwind", "returns_twice"
 *   the others          "inreg", "noalias", "signext", "zeroext"; and with a `type`, "byval" and "sret"
 *
 * `type` is otherwise null. */
enum { LATHE_AT_RESULT = -1, LATHE_AT_FUNCTION = -2 };
LATHE_API lathe_status lathe_add_attribute(lathe_module* module, lathe_value* function_or_call, int position,
                                           const char* name, lathe_type* type);

LATHE_API lathe_value* lathe_parameter(lathe_module* module, lathe_value* function, unsigned index);
/* A function starts at its first block. One that cannot be reached from there is ignored. */
LATHE_API lathe_block* lathe_add_block(lathe_module* module, lathe_value* function);
/* The lathe_build calls that follow add to the end of this block. */
LATHE_API lathe_status lathe_build_at(lathe_module* module, lathe_block* block);

typedef int lathe_operation;
/* clang-format off */
enum {
  /* For lathe_build_binary. */
  LATHE_ADD = 0x100, LATHE_SUB, LATHE_MUL, LATHE_UDIV, LATHE_SDIV, LATHE_UREM, LATHE_SREM,
  LATHE_SHL, LATHE_LSHR, LATHE_ASHR, LATHE_AND, LATHE_OR, LATHE_XOR,
  LATHE_FADD, LATHE_FSUB, LATHE_FMUL, LATHE_FDIV, LATHE_FREM,
  /* Also for lathe_build_binary, giving an i1: the predicates of icmp, and those of fcmp. */
  LATHE_EQ = 0x200, LATHE_NE, LATHE_UGT, LATHE_UGE, LATHE_ULT, LATHE_ULE, LATHE_SGT, LATHE_SGE, LATHE_SLT, LATHE_SLE,
  LATHE_FOEQ = 0x300, LATHE_FOGT, LATHE_FOGE, LATHE_FOLT, LATHE_FOLE, LATHE_FONE, LATHE_FORD,
  LATHE_FUNO, LATHE_FUEQ, LATHE_FUGT, LATHE_FUGE, LATHE_FULT, LATHE_FULE, LATHE_FUNE,
  /* For lathe_build_unary. */
  LATHE_FNEG = 0x400, LATHE_FREEZE,
  /* For lathe_build_cast. */
  LATHE_TRUNC = 0x500, LATHE_ZEXT, LATHE_SEXT, LATHE_FPTOUI, LATHE_FPTOSI, LATHE_UITOFP, LATHE_SITOFP,
  LATHE_FPTRUNC, LATHE_FPEXT, LATHE_PTRTOINT, LATHE_INTTOPTR, LATHE_BITCAST
};
/* clang-format on */

LATHE_API lathe_value* lathe_build_unary(lathe_module* module, lathe_operation operation, lathe_value* a);
LATHE_API lathe_value* lathe_build_binary(lathe_module* module, lathe_operation operation, lathe_value* a,
                                          lathe_value* b);
LATHE_API lathe_value* lathe_build_cast(lathe_module* module, lathe_operation operation, lathe_value* a,
                                        lathe_type* type);
LATHE_API lathe_value* lathe_build_select(lathe_module* module, lathe_value* condition, lathe_value* if_true,
                                          lathe_value* if_false);
/* A lane of a vector, or a member of an array or struct. A member's index is a constant. */
LATHE_API lathe_value* lathe_build_extract(lathe_module* module, lathe_value* whole, lathe_value* index);
LATHE_API lathe_value* lathe_build_insert(lathe_module* module, lathe_value* whole, lathe_value* index,
                                          lathe_value* part);

/* With a null `count` it is one slot for the whole function, wherever it is built. */
LATHE_API lathe_value* lathe_build_alloca(lathe_module* module, lathe_type* type, lathe_value* count);
/* These two expect the type's own alignment. */
LATHE_API lathe_value* lathe_build_load(lathe_module* module, lathe_type* type, lathe_value* address);
LATHE_API lathe_status lathe_build_store(lathe_module* module, lathe_value* value, lathe_value* address);
/* getelementptr. */
LATHE_API lathe_value* lathe_build_element(lathe_module* module, lathe_type* type, lathe_value* base,
                                           lathe_value* const* indices, size_t count);
/* `type` is the function's. */
LATHE_API lathe_value* lathe_build_call(lathe_module* module, lathe_type* type, lathe_value* callee,
                                        lathe_value* const* arguments, size_t count);
LATHE_API lathe_value* lathe_build_phi(lathe_module* module, lathe_type* type);
LATHE_API lathe_status lathe_add_incoming(lathe_module* module, lathe_value* phi, lathe_value* value,
                                          lathe_block* from);

/* Each block ends with one of these. `value` is null if the function returns void. */
LATHE_API lathe_status lathe_build_return(lathe_module* module, lathe_value* value);
LATHE_API lathe_status lathe_build_jump(lathe_module* module, lathe_block* target);
LATHE_API lathe_status lathe_build_branch(lathe_module* module, lathe_value* condition, lathe_block* if_true,
                                          lathe_block* if_false);
LATHE_API lathe_status lathe_build_switch(lathe_module* module, lathe_value* value, lathe_block* otherwise,
                                          lathe_value* const* cases, lathe_block* const* targets, size_t count);
LATHE_API lathe_status lathe_build_unreachable(lathe_module* module);

#ifdef __cplusplus
}
#endif

#endif
