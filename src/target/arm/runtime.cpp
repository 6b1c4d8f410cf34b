#include "target/arm/runtime.h"

namespace lathe::arm {
namespace {

// The comparisons keep libgcc's names, since the ABI's own give other results. So do the conversions of half, which
// libgcc has under no other.
// clang-format off
constexpr RuntimeRoutine routines[] = {
    {"__divsi3", "__aeabi_idiv"},         {"__udivsi3", "__aeabi_uidiv"},
    {"__modsi3", "__aeabi_idivmod", r1},  {"__umodsi3", "__aeabi_uidivmod", r1},
    {"__divdi3", "__aeabi_ldivmod"},      {"__udivdi3", "__aeabi_uldivmod"},
    {"__moddi3", "__aeabi_ldivmod", r2},  {"__umoddi3", "__aeabi_uldivmod", r2},
    {"__addsf3", "__aeabi_fadd"},         {"__adddf3", "__aeabi_dadd"},
    {"__subsf3", "__aeabi_fsub"},         {"__subdf3", "__aeabi_dsub"},
    {"__mulsf3", "__aeabi_fmul"},         {"__muldf3", "__aeabi_dmul"},
    {"__divsf3", "__aeabi_fdiv"},         {"__divdf3", "__aeabi_ddiv"},
    {"__unordsf2", "__aeabi_fcmpun"},     {"__unorddf2", "__aeabi_dcmpun"},
    {"__eqdf2", "__eqdf2"},               {"__gtdf2", "__gtdf2"},
    {"__gedf2", "__gedf2"},               {"__ltdf2", "__ltdf2"},
    {"__ledf2", "__ledf2"},
    {"__fixsfsi", "__aeabi_f2iz"},        {"__fixdfsi", "__aeabi_d2iz"},
    {"__fixunssfsi", "__aeabi_f2uiz"},    {"__fixunsdfsi", "__aeabi_d2uiz"},
    {"__fixsfdi", "__aeabi_f2lz"},        {"__fixdfdi", "__aeabi_d2lz"},
    {"__fixunssfdi", "__aeabi_f2ulz"},    {"__fixunsdfdi", "__aeabi_d2ulz"},
    {"__floatsisf", "__aeabi_i2f"},       {"__floatsidf", "__aeabi_i2d"},
    {"__floatunsisf", "__aeabi_ui2f"},    {"__floatunsidf", "__aeabi_ui2d"},
    {"__floatdisf", "__aeabi_l2f"},       {"__floatdidf", "__aeabi_l2d"},
    {"__floatundisf", "__aeabi_ul2f"},    {"__floatundidf", "__aeabi_ul2d"},
    {"__extendsfdf2", "__aeabi_f2d"},     {"__truncdfsf2", "__aeabi_d2f"},
    {"__extendhfsf2", "__gnu_h2f_ieee"},  {"__truncsfhf2", "__gnu_f2h_ieee"},
    {"__truncdfhf2", "__gnu_d2h_ieee"},
};
// clang-format on

}  // namespace

const RuntimeRoutine* find_runtime_routine(std::string_view generic_name) {
  if (!generic_name.starts_with("__")) return nullptr;
  for (const RuntimeRoutine& routine : routines)
    if (routine.generic_name == generic_name) return &routine;
  return nullptr;
}

}  // namespace lathe::arm
