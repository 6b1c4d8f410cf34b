#include "target/ppc64/traceback.h"

#include "emit/data.h"
#include "target/ppc64/frame_plan.h"

namespace lathe::ppc64 {
namespace {

using machine::RegSet;

// A word of short codes, the first at the top. What does not fit is left out.
struct Codes {
  void add(u32 code, u32 width) {
    used += width;
    if (used <= 32) word |= code << (32 - used);
  }

  u32 word = 0;
  u32 used = 0;
};

// Those that arrive in registers. Each general register counts as one.
struct Parameters {
  explicit Parameters(const ir::Function& source) {
    ArgumentPlacer placer(source.module().types, source.signature, Abi::aix);
    for (const ir::Param& param : source.signature.params) {
      const Place place = placer.place(param);
      if (place.reg == machine::no_reg) {
        for (u32 i = 0; i < place.gpr_count; ++i) add_fixed();
      } else if (float_registers.has(place.reg)) {
        add_float(param.type);
      } else if (vector_registers.has(place.reg)) {
        add_vector(param.type.element());
      }
    }
  }

  void add_fixed() {
    ++fixed_count;
    short_kinds.add(0, 1);
    long_kinds.add(0, 2);
  }
  void add_float(ir::Type type) {
    ++float_count;
    for (Codes* kinds : {&short_kinds, &long_kinds}) kinds->add(type == ir::types::f32 ? 2 : 3, 2);
  }
  void add_vector(ir::Type lane) {
    ++vector_count;
    long_kinds.add(1, 2);
    lanes.add(lane.is_float() ? 3 : lane.bits() == 8 ? 0 : lane.bits() == 16 ? 1 : 2, 2);
  }

  u32 fixed_count = 0;
  u32 float_count = 0;
  u32 vector_count = 0;
  Codes short_kinds;
  Codes long_kinds;  // For a table with a part on vectors.
  Codes lanes;
};

RegSet named_registers(const machine::Function& function) {
  RegSet named;
  for (const machine::BlockId block : function.order)
    for (const machine::Inst& inst : function.code(block))
      for (const machine::Operand& operand : function.operands(inst))
        if (operand.is_register() && operand.reg < RegSet::capacity) named.add(operand.reg);
  return named;
}

constexpr u8 flag(bool is_set, u8 bit) { return is_set ? bit : 0; }

}  // namespace

// The flags have the names that they have in AIX's <sys/debug.h>.
void Traceback::describe(const machine::Function& function, u32 end, bool has_exception_table, emit::Data& out) const {
  constexpr u8 version = 0;
  constexpr u8 cplusplus = 9;  // Whatever the language, since exceptions may pass through the function.
  enum : u8 { has_tboff = 0x20, fp_present = 0x02 };
  enum : u8 { name_present = 0x40, uses_alloca = 0x20, saves_lr = 0x01 };
  enum : u8 { stores_bc = 0x80 };
  enum : u8 { longtbtable = 0x80, has_vec = 0x40 };
  enum : u8 { parmsonstk = 0x01 };
  enum : u8 { saves_vrsave = 0x02, has_varargs = 0x01 };
  enum : u8 { vec_present = 0x01 };
  enum : u8 { tb_eh_info = 0x08 };

  const auto& layout = *static_cast<const FrameLayout*>(function.target_data);
  const Parameters parameters(function.source);
  const RegSet named = named_registers(function);
  const bool has_vectors = parameters.vector_count || !(named & vector_registers).empty();
  out.integer(0, 4);
  out.byte(version);
  out.byte(cplusplus);
  out.byte(has_tboff | flag(!(named & float_registers).empty(), fp_present));
  out.byte(name_present | flag(layout.has_frame_pointer, uses_alloca) | flag(layout.saves_link, saves_lr));
  out.byte(flag(layout.size != 0, stores_bc) | (layout.saved & float_registers).size());
  out.byte(flag(has_exception_table, longtbtable) | flag(has_vectors, has_vec) |
           (layout.saved & general_registers).size());
  out.byte(parameters.fixed_count);
  out.byte(parameters.float_count << 1 | parmsonstk);
  if (parameters.fixed_count || parameters.float_count)
    out.integer((has_vectors ? parameters.long_kinds : parameters.short_kinds).word, 4);
  out.code_distance(0, end, 4);

  constexpr size_t longest_name = 0x7fff;
  const std::string_view name = function.source.global().name.substr(0, longest_name);
  out.integer(name.size(), 2);
  out.bytes.append({reinterpret_cast<const u8*>(name.data()), name.size()});
  if (layout.has_frame_pointer) out.byte(frame_pointer);
  if (has_vectors) {
    out.byte(layout.saved_vectors.size() << 2 | flag(!layout.saved_vectors.empty(), saves_vrsave) |
             flag(function.source.signature.is_variadic, has_varargs));
    out.byte(parameters.vector_count << 1 | vec_present);
    out.integer(parameters.lanes.word, 4);
    out.integer(0, 2);
  }
  if (has_exception_table) out.byte(tb_eh_info);
  out.align(4);
  if (has_exception_table) out.address({emit::SymbolKind::exception_table, 0});
}

}  // namespace lathe::ppc64
