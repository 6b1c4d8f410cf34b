// LLJIT at its quickest: one context and one target machine for all modules, no names for values, and no verifier.

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static LLVMOrcLLJITRef jit;
static LLVMContextRef context;
static LLVMOrcThreadSafeContextRef shared_context;
static LLVMBuilderRef builder;

static void check(LLVMErrorRef error) {
  if (!error) return;
  fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
  exit(1);
}

void start_jit(const char* level) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  const char* triple = LLVMGetDefaultTargetTriple();
  LLVMTargetRef target;
  char* message;
  if (LLVMGetTargetFromTriple(triple, &target, &message)) check(LLVMCreateStringError(message));
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple, "", "", atoi(level), LLVMRelocPIC, LLVMCodeModelSmall);
  LLVMOrcLLJITBuilderRef settings = LLVMOrcCreateLLJITBuilder();
  LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(settings,
                                                LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
  check(LLVMOrcCreateLLJIT(&jit, settings));
  context = LLVMContextCreate();
  shared_context = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  builder = LLVMCreateBuilderInContext(context);
}

Function compile(const char* name, long constant) {
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, context);
  LLVMTypeRef i64 = LLVMInt64TypeInContext(context);
  LLVMValueRef f = LLVMAddFunction(module, name, LLVMFunctionType(i64, (LLVMTypeRef[]){i64, i64}, 2, 0));
  LLVMValueRef a = LLVMGetParam(f, 0), b = LLVMGetParam(f, 1);
  LLVMValueRef zero = LLVMConstInt(i64, 0, 0), one = LLVMConstInt(i64, 1, 0);
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, f, "");
  LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(context, f, "");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, f, "");

  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMValueRef x = LLVMBuildAdd(builder, a, LLVMConstInt(i64, constant, 1), "");
  LLVMValueRef seed = LLVMBuildXor(builder, LLVMBuildMul(builder, x, b, ""), a, "");
  LLVMValueRef last = LLVMBuildAnd(builder, b, LLVMConstInt(i64, 7, 0), "");
  LLVMBuildBr(builder, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef i = LLVMBuildPhi(builder, i64, ""), hash = LLVMBuildPhi(builder, i64, "");
  LLVMValueRef high = LLVMBuildShl(builder, hash, LLVMConstInt(i64, 5, 0), "");
  LLVMValueRef low = LLVMBuildLShr(builder, hash, LLVMConstInt(i64, 3, 0), "");
  LLVMValueRef mixed = LLVMBuildXor(builder, LLVMBuildAdd(builder, high, low, ""), i, "");
  LLVMValueRef next = LLVMBuildAdd(builder, i, one, "");
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLE, next, last, ""), loop, done);
  LLVMAddIncoming(i, (LLVMValueRef[]){zero, next}, (LLVMBasicBlockRef[]){entry, loop}, 2);
  LLVMAddIncoming(hash, (LLVMValueRef[]){seed, mixed}, (LLVMBasicBlockRef[]){entry, loop}, 2);

  LLVMPositionBuilderAtEnd(builder, done);
  LLVMValueRef difference = LLVMBuildSub(builder, mixed, x, "");
  LLVMValueRef is_negative = LLVMBuildICmp(builder, LLVMIntSLT, difference, zero, "");
  LLVMValueRef negated = LLVMBuildSub(builder, zero, difference, "");
  LLVMBuildRet(builder, LLVMBuildOr(builder, LLVMBuildSelect(builder, is_negative, negated, difference, ""), one, ""));

  LLVMOrcThreadSafeModuleRef owned = LLVMOrcCreateNewThreadSafeModule(module, shared_context);
  check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), owned));
  LLVMOrcExecutorAddress address;
  check(LLVMOrcLLJITLookup(jit, &address, name));
  return (Function)address;
}
