// Flattens a variable's constant into bytes and addresses.
#pragma once

#include <vector>

#include "read/constant.h"

namespace lathe::read {

class InitializerWriter {
 public:
  // Initialisers are kept in `arena`. They may also point at the bytes of `data` constants.
  InitializerWriter(const ConstantPool& pool, Arena& arena) : pool_(pool), types_(pool.module().types), arena_(arena) {}

  ir::Initializer flatten(const Constant& constant);

 private:
  void write(const Constant& constant, u64 offset);
  void write_data(Span<const u8> data, u64 offset);
  void write_number(const Constant& number, u64 offset);
  void write_packed_vector(const Constant& vector, u64 offset);
  void write_link_time_value(const Constant& constant, u64 offset);
  u8* extend_run(u64 offset, u64 size);
  void end_run();

  const ConstantPool& pool_;
  const ir::TypeTable& types_;
  Arena& arena_;
  std::vector<ir::Initializer::Bytes> pieces_;
  std::vector<ir::Initializer::Address> addresses_;
  std::vector<u8> run_;  // The piece that is being written.
  u64 run_offset_ = 0;
  u64 members_left_ = 0;
};

}  // namespace lathe::read
