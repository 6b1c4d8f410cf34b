// What is known of an image's code while it is being found: the instructions that have been reached, the entries, and
// what each halfword is used for. Each instruction is here once, whichever functions share it.
#pragma once

#include <unordered_map>
#include <vector>

#include "lift/image/code_map.h"
#include "lift/image/tracker.h"

namespace lathe::lift {

using SiteId = Id<struct SiteTag>;
using RoutineId = Id<struct RoutineTag>;

// An instruction that has been reached.
struct Site {
  Address address() const { return address_of(code); }
  CodeAddress next() const { return code + size; }

  CodeAddress code = 0;
  u32 target = 0;   // A CodeAddress for a jump or a call. For a computed jump, its index among the `dispatches`.
  RoutineId owner;  // The first to reach it.
  u8 size = 0;
  Exit exit = Exit::falls;
  arm::ItState it;
  bool is_conditional : 1 = false;
  bool has_frame : 1 = false;  // Before it, on the first path.
  bool is_leader : 1 = false;  // Something other than the instruction before leads here.
  bool is_padding : 1 = false;
  bool saves_lr : 1 = false;
};

// A jump to a computed address.
struct Dispatch {
  Tracked value;
  std::vector<CodeAddress> targets;  // In the order of the index, if there is one.
  bool is_goto = false;              // It may also lead to any of its function's labels.
  bool is_helper_call = false;       // A call of libgcc, which reads the table that follows.
};

// A function, until its blocks are known.
struct Routine {
  CodeAddress entry = 0;
  Function::Origin origin = Function::sweep;
  bool is_guess = false;  // The file does not vouch for it, or for any of its callers.
  bool may_return = false;
  bool is_address_taken = false;
  bool has_goto = false;
  bool has_computed_tail_call = false;  // Which in a function without a frame may be a goto, too.
  SymbolId import;
  Address slot = 0;
  std::vector<CodeAddress> labels;
};

// An exception from a call in this range is caught at `pad`.
struct CallSite : Range {
  Address pad = 0;
};

class CodeGraph {
 public:
  // What a halfword is.
  enum Mark : u8 {
    code = 1,
    literal = 2,
    entry = 4,
    // The hints that a function or a label starts here.
    named_as_a32 = 8,
    named_as_thumb = 16,
    unwind_entry = 32,
    surely_named = 64,  // By a relocation, a symbol or an instruction, and not merely by a word that looks right.
    hints = named_as_a32 | named_as_thumb | unwind_entry,
  };

  explicit CodeGraph(const Image& image);

  Site& operator[](SiteId id) { return sites[id.index]; }
  const Site& operator[](SiteId id) const { return sites[id.index]; }
  Routine& operator[](RoutineId id) { return routines[id.index]; }
  const Routine& operator[](RoutineId id) const { return routines[id.index]; }

  // Whether an instruction could be there: it is aligned, and among the image's code.
  bool has_room_for(CodeAddress code) const { return code % 4 != 2 && area_at(address_of(code)); }
  // There must be room for it.
  arm::Decoded decode(CodeAddress code, arm::ItState it = {}) const;

  // One that is inside an IT block is found only as the successor of the one before.
  SiteId site_at(CodeAddress code) const;
  SiteId site_after(SiteId id) const;
  SiteId add_site(const Site& site);
  RoutineId routine_at(CodeAddress entry) const;
  RoutineId add_routine(CodeAddress entry);

  u8 marks_at(Address address) const;
  void mark(Range range, u8 marks);
  void add_hint(CodeAddress code, bool is_sure);
  // In an object, a branch to a function of the other mode relies on a veneer.
  CodeAddress branch_target(const arm::Decoded& inst) const;
  // Whether what follows a call or a system call is still its function, and not a literal pool or the next function.
  bool continues_after(const Site& call) const;
  const CallSite* call_site_of(const Site& call) const;

  const Image& image;
  std::vector<Site> sites;
  std::vector<Routine> routines;
  std::vector<Dispatch> dispatches;
  std::vector<CallSite> call_sites;  // Sorted.

 private:
  struct Area : Range {
    Span<const u8> bytes;  // To the end of the segment.
    u32 first_halfword;
  };

  const Area* area_at(Address address) const {
    return last_area_ && last_area_->contains(address) ? last_area_ : find_area(address);
  }
  const Area* find_area(Address address) const;
  static u32 halfword_of(const Area& area, Address address) {
    return area.first_halfword + (address - area.address) / 2;
  }

  std::vector<Area> areas_;
  mutable const Area* last_area_ = nullptr;
  std::vector<u8> marks_;
  std::vector<SiteId> sites_by_mode_[2];  // For each halfword, once there is code in that mode.
  std::unordered_map<CodeAddress, RoutineId> entries_;
};

// Whether it is what assemblers and linkers fill gaps with.
bool is_padding(const arm::Decoded& inst);
bool saves_lr(const arm::Decoded& inst);

}  // namespace lathe::lift
