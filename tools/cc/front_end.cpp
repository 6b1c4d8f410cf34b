// Most of what a user asks of the back end travels in the IR, where the reader honours or refuses it. This file is
// about the rest, which clang hands to LLVM's code generator directly.

#include "front_end.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/span.h"

namespace lathe::cc {
namespace {

using Names = Span<const std::string_view>;

// The options that matter here and have a value, and those whose value is the user's text and could look like one.
constexpr std::string_view options_with_values[] = {"-o",
                                                    "-x",
                                                    "-mllvm",
                                                    "-meabi",
                                                    "-mfloat-abi",
                                                    "-mrelocation-model",
                                                    "-mthread-model",
                                                    "-target-abi",
                                                    "-target-cpu",
                                                    "-target-feature",
                                                    "-triple",
                                                    "-D",
                                                    "-U",
                                                    "-I",
                                                    "-MT",
                                                    "-include",
                                                    "-isystem",
                                                    "-dependency-file",
                                                    "-dumpdir",
                                                    "-dwarf-debug-flags",
                                                    "-main-file-name",
                                                    "-record-command-line"};

struct Refusal {
  std::string_view start;       // Of the option, as `-cc1` has it.
  std::string_view as_given{};  // The user's flag, if that differs.
};

constexpr Refusal refusals[] = {
    {"--compress-debug-sections=z", "-gz"},
    {"--crel", "-Wa,--crel"},
    {"--defsym", "-Wa,--defsym"},
    {"--gsframe", "-Wa,--gsframe"},
    {"-enable-tlsdesc", "-mtls-dialect=gnu2"},
    {"-exception-model=seh", "-fseh-exceptions"},
    {"-exception-model=sjlj", "-fsjlj-exceptions"},
    {"-exception-model=wasm", "-fwasm-exceptions"},
    {"-falign-loops="},
    {"-fbasic-block-address-map"},
    {"-fbasic-block-sections="},
    {"-femulated-tls"},
    {"-fexperimental-call-graph-section"},
    {"-fforce-dwarf-frame"},
    {"-fjmc"},
    {"-fms-hotpatch"},
    {"-fno-unique-section-names"},
    {"-fno-use-init-array"},
    {"-fno-zero-initialized-in-bss"},
    {"-fpartition-static-data-sections"},
    {"-fseparate-named-sections"},
    {"-fsplit-machine-functions"},
    {"-fstack-size-section"},
    {"-fsymbol-partition="},
    {"-ftrap-function="},
    {"-gcodeview"},
    {"-gdwarf64"},
    {"-inline-asm=intel", "-masm=intel"},
    {"-meabi"},
    {"-mlarge-data-threshold="},
    {"-mmapsyms=", "-Wa,-mmapsyms"},
    {"-mrelax-relocations=no", "-Wa,-mrelax-relocations=no"},
    {"-msse2avx"},
    {"-mtls-size="},
    {"-mxcoff-roptr"},
    {"-split-dwarf-file", "-gsplit-dwarf"},
    {"-stack-usage-file", "-fstack-usage"},
};

// These would be refused by their start, but ask for what Lathe does anyway.
constexpr std::string_view defaults[] = {"-fbasic-block-sections=none", "-mlarge-data-threshold=65536"};
constexpr std::string_view known_abis[] = {"aapcs", "aapcs-linux", "aapcs-vfp", "apcs-gnu", "elfv1", "elfv2"};

// An option of LLVM's own might be for any of its parts. The driver adds these, and they ask nothing of Lathe.
constexpr std::string_view harmless_llvm_options[] = {
    "-crash-diagnostics-dir=", "-enable-machine-outliner=never", "-hexagon-small-data-threshold=0",
    "-machine-sink-split=0",   "-treat-scalable-fixed-error",    "-x86-asm-syntax=att"};

constexpr Refusal llvm_options_by_flag[] = {
    {"-enable-machine-outliner", "-moutline"},
    {"-generate-arange-section", "-gdwarf-aranges"},
    {"-generate-type-units", "-fdebug-types-section"},
    {"-global-isel", "-fglobal-isel"},
    {"-hexagon-small-data-threshold=", "-G, or -msmall-data-threshold"},
    {"-x86-asm-syntax=intel", "-masm=intel"},
    {"-x86-branches-within-32B-boundaries", "-mbranches-within-32B-boundaries"},
};

constexpr std::string_view instrumenting_options[] = {
    "-coverage-",     "-fenable-matrix",      "-finstrument-function", "-fmemory-profile",
    "-fpass-plugin=", "-fprofile-instrument", "-fprofile-sample-use",  "-fsanitize"};

bool is_among(Names names, std::string_view name) { return std::ranges::count(names, name) != 0; }

bool starts_with_any(std::string_view text, Names starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

void refuse_if_among(Span<const Refusal> table, std::string_view option) {
  for (const Refusal& refusal : table)
    if (option.starts_with(refusal.start)) unsupported(refusal.as_given.empty() ? option : refusal.as_given);
}

bool is_level(std::string_view option) { return option.starts_with("-O") && !option.starts_with("-Obj"); }

}  // namespace

std::optional<FrontEndJob> FrontEndJob::from(const Words& job, bool wants_lathe_optimizer) {
  if (job.size() < 2 || job[1] != "-cc1" || has(job, "-emit-llvm")) return {};
  FrontEndJob result(job);
  std::vector<std::pair<std::string_view, std::string_view>> options;
  for (size_t i = 2; i < result.source_; ++i) {
    const bool has_value = is_among(options_with_values, job[i]);
    options.emplace_back(job[i], has_value ? std::string_view(job[i + 1]) : "");
    result.read_option(i, options.back().second);
    i += has_value;
  }
  if (!result.action_ || !result.output_) return {};
  for (const auto& [option, value] : options) result.check_option(option, value);

  result.skips_llvm_passes_ = wants_lathe_optimizer && result.level_ > 0;
  extend(result.lathe_flags_, {concat("-O", result.skips_llvm_passes_ ? 3 : result.level_),
                               job[result.action_] == "-S" ? "-filetype=asm" : "-filetype=obj"});
  if (!result.features_.empty()) result.lathe_flags_.push_back("-default-mattr=" + result.features_);
  return result;
}

void FrontEndJob::read_option(size_t position, std::string_view value) {
  const std::string_view option = job_[position];
  is_instrumented_ |= starts_with_any(option, instrumenting_options);
  if (option == "-emit-obj" || option == "-S") {
    action_ = position;
  } else if (option == "-o") {
    output_ = position + 1;
  } else if (option == "-x") {
    language_ = position + 1;
  } else if (is_level(option)) {
    level_ = option == "-O0" ? 0 : option == "-O1" || option == "-Og" || option == "-O" ? 1 : 2;
  } else if (option == "-target-feature") {
    append(features_, features_.empty() ? "" : ",", value);
  } else if (option == "-target-cpu") {
    lathe_flags_.push_back(concat("-mcpu=", value));
  } else if (option == "-mfloat-abi") {
    lathe_flags_.push_back(concat("-float-abi=", value == "hard" ? "hard" : "soft"));
  } else if (option == "-mrelocation-model") {
    lathe_flags_.push_back(concat("-relocation-model=", value));
  } else if (option.starts_with("-mcmodel=")) {
    lathe_flags_.push_back(concat("-code-model=", option.substr(option.find('=') + 1)));
  } else if (option == "-ffunction-sections" || option == "-fdata-sections") {
    lathe_flags_.push_back(concat('-', option.substr(2)));
  }
}

void FrontEndJob::check_option(std::string_view option, std::string_view value) const {
  if (is_among(defaults, option)) return;
  if (option == "-mlarge-data-threshold=0" && has(job_, "-mcmodel=large")) return;
  if (option == "-enable-tlsdesc" && value_of(job_, "-triple").starts_with("aarch64")) return;  // Its only dialect.
  refuse_if_among(refusals, option);
  if (option == "-mcmodel=tiny") unsupported(option);
  if (option == "-mrelocation-model" && value.starts_with('r')) unsupported("-f", value);  // ropi and rwpi
  if (option == "-target-abi") {
    const bool is_little_endian_v1 = value == "elfv1" && value_of(job_, "-triple").starts_with("powerpc64le");
    if (!is_among(known_abis, value) || is_little_endian_v1) unsupported("-mabi=", value);
  }
  if (option == "-mllvm" && !starts_with_any(value, harmless_llvm_options)) {
    refuse_if_among(llvm_options_by_flag, value);
    unsupported("-mllvm ", value);
  }
}

Words FrontEndJob::command_to_write(const std::string& bitcode) const {
  Words command = job_;
  command[action_] = "-emit-llvm-bc";
  command[output_] = bitcode;
  if (skips_llvm_passes_) command.insert(command.begin() + action_, "-disable-llvm-passes");
  return command;
}

// Bitcode keeps its symbols' names as plain bytes.
bool FrontEndJob::needs_lowering(std::string_view bitcode) const {
  return skips_llvm_passes_ && (is_instrumented_ || bitcode.find("llvm.coro.") != bitcode.npos);
}

Words FrontEndJob::command_to_lower(const std::string& bitcode, const std::string& lowered) const {
  Words command = job_;
  command[action_] = "-emit-llvm-bc";
  command[output_] = lowered;
  command[language_] = "ir";
  command[source_] = bitcode;
  command.insert(command.begin() + (language_ - 1), "-O0");
  return command;
}

}  // namespace lathe::cc
