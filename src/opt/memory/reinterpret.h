// Values as the bytes that storing them would leave in memory, for passes that do without the memory.
#pragma once

#include "ir/builder.h"

namespace lathe::opt {

// Whether the functions below take the type: a scalar or a vector whose bits lie in memory as a bitcast has them.
bool has_plain_bytes(ir::Type type);

// What a load of `type` reads `offset` bytes into a stored `whole`.
ir::Value extract_bytes(ir::Builder& build, ir::Value whole, u32 offset, ir::Type type);
// `whole` after `part` is stored `offset` bytes into it.
ir::Value insert_bytes(ir::Builder& build, ir::Value whole, u32 offset, ir::Value part);
// What a load of `type` reads where each byte is `byte`.
ir::Value repeat_byte(ir::Builder& build, ir::Type type, u8 byte);

}  // namespace lathe::opt
