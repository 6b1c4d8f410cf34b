#include "lm32.h"

#include <algorithm>
#include <utility>

#include "lathe/flags.h"
#include "support/error.h"
#include "workshop.h"

namespace lathe::cc {
namespace {

constexpr std::string_view optional_hardware[] = {"barrel-shift", "multiply", "divide", "sign-extend"};

// By these, portable code would choose ARM's instructions or layouts.
constexpr std::string_view arm_macros =
    "__arm__ __arm __ARMEB__ __APCS_32__ __ARM_32BIT_STATE __ARM_ACLE __ARM_ARCH __ARM_ARCH_5TE__ __ARM_ARCH_ISA_ARM "
    "__ARM_ARCH_ISA_THUMB __ARM_BIG_ENDIAN __ARM_FEATURE_CLZ __ARM_FEATURE_COPROC __ARM_FEATURE_DSP __ARM_FEATURE_QBIT "
    "__ARM_FP16_ARGS __ARM_FP16_FORMAT_IEEE __ARM_SIZEOF_MINIMAL_ENUM __ARM_SIZEOF_WCHAR_T __SOFTFP__ "
    "__THUMB_INTERWORK__ __VFP_FP__";

// These only tell a compiler which of its libraries to add.
constexpr std::string_view library_choices[] = {"-nostdlib", "-nostartfiles", "-nodefaultlibs", "-nolibc"};

// A GNU toolchain has PREFIX/bin/lm32-elf-as, and keeps its C library under PREFIX/lm32-elf.
std::string toolchain_sysroot() {
  const Words found = find_programs("lm32-elf-as");
  return found.empty() ? "" : concat(found[0].substr(0, found[0].rfind('/')), "/../lm32-elf");
}

}  // namespace

Lm32::Lm32(std::string triple, std::string sysroot, bool has_headers)
    : triple_(triple == "lm32" ? "lm32-elf" : std::move(triple)),
      sysroot_(sysroot.empty() ? toolchain_sysroot() : std::move(sysroot)),
      has_headers_(has_headers && !sysroot_.empty()) {}

bool Lm32::take_flag(std::string_view flag) {
  for (const std::string_view name : optional_hardware) {
    const bool adds = flag == concat("-m", name, "-enabled");
    if (!adds && flag != concat("-mno-", name, "-enabled")) continue;
    std::erase(hardware_, name);
    if (adds) hardware_.emplace_back(name);
    return true;
  }
  return false;
}

Words Lm32::clang_flags() const {
  Words flags = split_words(
      "--target=armeb-unknown-unknown -mabi=apcs-gnu -mfloat-abi=soft -Xclang -malign-double "
      "-fomit-frame-pointer -nostdlibinc -D__lm32__");
  for (const std::string& macro : split_words(arm_macros)) flags.push_back("-U" + macro);
  for (std::string name : hardware_) {
    std::ranges::replace(name, '-', '_');
    flags.push_back(concat("-D__", name, "_enabled__"));
  }
  if (has_headers_) extend(flags, {"-idirafter", sysroot_ + "/include"});
  return flags;
}

Words Lm32::lathe_flags() const {
  Words flags = {"-mtriple=" + triple_};
  for (const std::string& name : hardware_) flags.push_back("-mattr=+" + name);
  return flags;
}

Words Lm32::tool_for(const Words& job) const {
  return has(job, "-cc1as") || job[0].ends_with("as") ? assembler_for(job) : linker_for(job);
}

// Clang's own assembler and GNU's are both given the input just after the output.
Words Lm32::assembler_for(const Words& job) const {
  Words command = {"lm32-elf-as"};
  for (size_t i = 1; i + 1 < job.size(); ++i) {
    if (job[i] == "-o" && i + 2 < job.size()) {
      extend(command, {"-o", job[i + 1], job[i + 2]});
    } else if (job[i] == "-I" || job[i] == "--defsym") {
      extend(command, {job[i], job[i + 1]});
    } else if (job[i].starts_with("-I")) {
      command.push_back(job[i]);
    } else if (job[i] == "-g" || job[i].starts_with("-debug-info-kind=")) {
      command.push_back("-g");
    }
  }
  return command;
}

// Clang hands the link to GCC, which knows the start-up code and the libraries. Without GCC, the user names them.
Words Lm32::linker_for(const Words& job) const {
  const bool has_gcc = !find_programs("lm32-elf-gcc").empty();
  Words command = {has_gcc ? "lm32-elf-gcc" : "lm32-elf-ld"};
  for (size_t i = 1; i < job.size(); ++i) {
    const std::string& word = job[i];
    if (word.starts_with("-I")) continue;  // Meant for the assembler.
    if (word == "--defsym") {
      ++i;
    } else if (word == "-Xlinker" && i + 1 < job.size()) {
      if (has_gcc) command.push_back(word);
      command.push_back(job[++i]);
    } else if (!has_gcc && word.starts_with("-Wl,")) {
      for (const std::string_view part : command::split(std::string_view(word).substr(4), ','))
        command.emplace_back(part);
    } else if (has_gcc || !std::ranges::count(library_choices, word)) {
      command.push_back(word);
    }
  }
  if (has_gcc)
    for (const std::string& name : hardware_) command.push_back(concat("-m", name, "-enabled"));
  if (!sysroot_.empty()) command.push_back(concat("-L", sysroot_, "/lib"));
  return command;
}

}  // namespace lathe::cc
