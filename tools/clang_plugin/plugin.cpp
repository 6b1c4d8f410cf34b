// A plugin for clang 22, which takes each module after LLVM's optimiser and has Lathe write the output.
//
// It needs only liblathe's public interface. The module goes there as bitcode, and what clang told LLVM's target
// machine goes as options, or is refused by name.

#include <llvm/ADT/SmallString.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lathe/lathe.h"

namespace {

// The first flag that asks for what Lathe lacks, or null.
const char* refused_flag(const llvm::Module& module, const llvm::TargetMachine& machine) {
  using llvm::ExceptionHandling;
  const llvm::TargetOptions& options = machine.Options;
  const llvm::MCTargetOptions& assembler = options.MCOptions;
  const llvm::Triple& triple = machine.getTargetTriple();
  const llvm::StringRef abi = assembler.ABIName;
  const bool is_usual_abi = abi.empty() || abi == "aapcs" || abi == "aapcs-linux" || abi == "aapcs-vfp" ||
                            abi == "elfv2" || (abi == "elfv1" && !triple.isLittleEndian());
  const uint64_t usual_threshold = machine.getCodeModel() == llvm::CodeModel::Large ? 0 : 65536;
  const std::pair<bool, const char*> refusals[] = {
      {options.BBAddrMap, "-fbasic-block-address-map"},
      {options.BBSections != llvm::BasicBlockSection::None, "-fbasic-block-sections"},
      {options.EmitCallGraphSection, "-fexperimental-call-graph-section"},
      {options.EmitStackSizeSection, "-fstack-size-section"},
      {options.EmulatedTLS, "-femulated-tls"},
      {options.EnableMachineFunctionSplitter, "-fsplit-machine-functions"},
      {options.EnableStaticDataPartitioning, "-fpartition-static-data-sections"},
      {options.EnableTLSDESC && !triple.isAArch64(), "-mtls-dialect=gnu2"},
      {options.ExceptionModel == ExceptionHandling::SjLj, "-fsjlj-exceptions"},
      {options.ExceptionModel == ExceptionHandling::Wasm, "-fwasm-exceptions"},
      {options.ExceptionModel == ExceptionHandling::WinEH, "-fseh-exceptions"},
      {options.ForceDwarfFrameSection, "-fforce-dwarf-frame"},
      {options.Hotpatch, "-fms-hotpatch"},
      {options.JMCInstrument, "-fjmc"},
      {options.LoopAlignment != 0, "-falign-loops"},
      {options.NoZerosInBSS, "-fno-zero-initialized-in-bss"},
      {options.SeparateNamedSections, "-fseparate-named-sections"},
      {!options.StackUsageOutput.empty(), "-fstack-usage"},
      {options.TLSSize != 0 && options.TLSSize != 24, "-mtls-size"},
      {!options.UniqueSectionNames, "-fno-unique-section-names"},
      {!options.UseInitArray, "-fno-use-init-array"},
      {options.XCOFFReadOnlyPointers, "-mxcoff-roptr"},
      {assembler.CompressDebugSections != llvm::DebugCompressionType::None, "-gz"},
      {assembler.Crel, "-Wa,--crel"},
      {assembler.Dwarf64, "-gdwarf64"},
      {assembler.EmitSFrameUnwind, "-Wa,--gsframe"},
      {assembler.ImplicitMapSyms, "-Wa,-mmapsyms"},
      {!assembler.SplitDwarfFile.empty(), "-gsplit-dwarf"},
      {!assembler.X86RelaxRelocations, "-Wa,-mrelax-relocations=no"},
      {assembler.X86Sse2Avx, "-msse2avx"},
      {!is_usual_abi, "this -mabi"},
      {triple.isX86() && machine.getMCAsmInfo()->getAssemblerDialect() != 0, "-masm=intel"},
      {machine.getCodeModel() == llvm::CodeModel::Tiny, "-mcmodel=tiny"},
      {machine.getRelocationModel() >= llvm::Reloc::ROPI, "-fropi and -frwpi"},
      {module.getLargeDataThreshold().value_or(usual_threshold) != usual_threshold, "-mlarge-data-threshold"},
  };
  for (const auto& [is_asked_for, flag] : refusals)
    if (is_asked_for) return flag;
  return nullptr;
}

// The code model is among the module's flags.
std::vector<std::pair<const char*, std::string>> options_of(const llvm::TargetMachine& machine) {
  const llvm::TargetOptions& options = machine.Options;
  const llvm::CodeGenOptLevel level = machine.getOptLevel();
  const llvm::FloatABI::ABIType floats = options.FloatABIType;
  return {
      {"O", level == llvm::CodeGenOptLevel::None   ? "0"
            : level == llvm::CodeGenOptLevel::Less ? "1"
                                                   : "2"},
      {"mcpu", machine.getTargetCPU().str()},
      {"default-mattr", machine.getTargetFeatureString().str()},
      {"float-abi", floats == llvm::FloatABI::Hard   ? "hard"
                    : floats == llvm::FloatABI::Soft ? "soft"
                                                     : "default"},
      {"relocation-model", machine.isPositionIndependent() ? "pic" : "static"},
      {"function-sections", options.FunctionSections ? "true" : "false"},
      {"data-sections", options.DataSections ? "true" : "false"},
  };
}

// Gives what went wrong, or nothing.
std::string compile(const llvm::Module& module, const llvm::TargetMachine& machine, lathe_output kind,
                    llvm::raw_ostream& output) {
  if (const char* flag = refused_flag(module, machine)) return std::string("unsupported: ") + flag;
  const std::unique_ptr<lathe_context, void (*)(lathe_context*)> context(lathe_context_new(), lathe_context_free);
  if (!context) return "out of memory";
  for (const auto& [name, value] : options_of(machine))
    if (lathe_set_option(context.get(), name, value.c_str()) != LATHE_OK) return lathe_last_error(context.get());

  llvm::SmallString<0> bitcode;
  llvm::raw_svector_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  const std::unique_ptr<lathe_module, void (*)(lathe_module*)> copy(
      lathe_module_from_ir(context.get(), module.getSourceFileName().c_str(), bitcode.data(), bitcode.size()),
      lathe_module_free);
  const char* bytes = nullptr;
  size_t size = 0;
  if (lathe_compile(copy.get(), kind, &bytes, &size) != LATHE_OK) return lathe_last_error(context.get());
  output.write(bytes, size);
  return "";
}

// It always answers that the work is done, since otherwise LLVM would generate the code.
bool generate_code(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type,
                   llvm::raw_pwrite_stream& output) {
  if (type == llvm::CodeGenFileType::Null) return true;
  const lathe_output kind = type == llvm::CodeGenFileType::ObjectFile ? LATHE_OBJECT : LATHE_ASSEMBLY;
  if (const std::string error = compile(module, machine, kind, output); !error.empty())
    module.getContext().emitError("lathe: " + error);
  return true;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lathe", lathe_version(), nullptr, generate_code};
}
