// A function's language-specific data area: where each call unwinds to, and what is caught there.
#pragma once

#include "emit/data.h"
#include "ir/function.h"

namespace lathe::emit {

// A range of calls that unwind alike. The C++ personality ends the program if a call that throws is in none.
struct CallSite {
  Position start;
  Position end;
  Position landing = 0;  // 0 to unwind into the caller.
  u32 clauses = 0;       // With `landing`: the index in ir::Tables::landing_pads.
};

// The sites are in order.
void make_exception_table(Data& out, const ir::Function& function, Span<const CallSite> sites);

}  // namespace lathe::emit
