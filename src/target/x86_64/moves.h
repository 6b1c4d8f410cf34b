// The instructions that move a whole register of each class. None touches the flags or needs alignment.
#pragma once

#include "target/x86_64/features.h"
#include "target/x86_64/opcodes.h"
#include "target/x86_64/registers.h"

namespace lathe::x86_64 {

struct Moves {
  machine::Opcode copy;
  machine::Opcode load;
  machine::Opcode store;
};

constexpr Moves moves_for(machine::RegClass reg_class, Features features) {
  const bool vex = features.has(Feature::avx);
  switch (reg_class) {
    case gpr32: return {MOV32rr, MOV32rm, MOV32mr};
    case fpr32: return vex ? Moves{VMOVAPSrr, VMOVSSrm, VMOVSSmr} : Moves{MOVAPSrr, MOVSSrm, MOVSSmr};
    case fpr64: return vex ? Moves{VMOVAPSrr, VMOVSDrm, VMOVSDmr} : Moves{MOVAPSrr, MOVSDrm, MOVSDmr};
    case vec128: return vex ? Moves{VMOVAPSrr, VMOVUPSrm, VMOVUPSmr} : Moves{MOVAPSrr, MOVUPSrm, MOVUPSmr};
    case vec256: return {VMOVAPSYrr, VMOVUPSYrm, VMOVUPSYmr};
    default: return {MOV64rr, MOV64rm, MOV64mr};
  }
}

}  // namespace lathe::x86_64
