// What the rest of the module needs to know about a function's body.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

struct Reference {
  ir::GlobalId global;
  u8 uses;  // See pointer_uses.h.
};

struct Summary {
  enum Trait : u16 {
    is_pinned = 1 << 0,    // It has labels, va_start, setjmp or a required tail call, so it cannot be inlined.
    needs_frame = 1 << 1,  // It has a dynamic alloca or looks at its frame, so it is inlined only on demand.
    grows_stack = 1 << 2,  // It has a dynamic alloca.
    calls_itself = 1 << 3,
    has_loop = 1 << 4,
    resumes = 1 << 5,
    passes_vectors = 1 << 6,  // In its calls, whose conventions then depend on the target's features.
    has_questions = 1 << 7,
  };
  // Stands in `params` beside the attributes of a Param.
  static constexpr u16 is_unused = 1 << 15;

  bool has(u32 any_trait) const { return traits & any_trait; }

  ir::Function* body = nullptr;  // Compact. Null if it has not been read.
  Span<const Reference> references;
  Span<const u16> params;  // Inferred attributes, as are the next.
  u32 attributes = 0;
  u16 traits = 0;
  u32 cost = 0;  // See inline_cost.h.
  u64 frame_size = 0;
};

// Keeps a compact copy of the function in `arena`.
Summary summarize(const ir::Function& function, Arena& arena);

// What an alias stands for, if it cannot be replaced. Otherwise the global itself.
ir::GlobalId resolve_alias(const ir::Module& module, ir::GlobalId id);
// The function that a call or an invoke names, if it does.
ir::GlobalId direct_callee(const ir::Function& function, const ir::Inst& call);
bool calls_a_definition(const ir::Function& function);
// Whether a call passes and expects what its callee takes and gives. C lets the two differ.
bool matches(const ir::Signature& call, const ir::Signature& callee);

}  // namespace lathe::opt
