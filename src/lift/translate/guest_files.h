// The files that make up a program: itself, its dynamic linker and its libraries, each at the address where it will
// run.
//
// Translated code has its addresses built in. A library's follows from its name, so that one translation of it serves
// nearly every program.
#pragma once

#include <string>
#include <vector>

#include "lift/image/image.h"

namespace lathe::lift {

struct GuestFile {
  enum Role : u8 { program, interpreter, library };  // As in runtime/guest/guest.h.

  Range extent() const;

  std::string path;
  std::string name;  // By which the dynamic linker asks for it.
  Role role = program;
  Image image;
};

struct GuestOptions {
  // Code that the search might not find. The address is the file's own, and no name means the program.
  struct Entry {
    std::string name;
    CodeAddress address;
  };

  std::string sysroot;  // If empty, Debian's folder for cross-compiling, and then the root.
  std::vector<std::string> libraries;
  std::vector<Entry> entries;
};

// The program comes first. Throws an Error.
std::vector<GuestFile> find_guest_files(const std::string& program, const GuestOptions& options);

// The host address of the guest's address 0.
u32 memory_base_for(const GuestFile& program);

}  // namespace lathe::lift
