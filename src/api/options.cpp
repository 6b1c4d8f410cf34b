// The options of lathe_set_option. They are a promise of their own, so the command's flags may change without them.

#include <algorithm>
#include <charconv>

#include "api/context.h"

namespace lathe::api {
namespace {

struct Setting {
  template <typename T>
  T one_of(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string known;
    for (const auto& [word, meaning] : choices) {
      if (word == value) return meaning;
      append(known, known.empty() ? "" : ", ", word);
    }
    fail("the option '", name, "' takes one of ", known, ", not '", value, "'");
  }
  bool truth() const { return one_of<bool>({{"true", true}, {"false", false}, {"1", true}, {"0", false}}); }
  u32 count() const {
    u32 number = 0;
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data(), end, number).ptr != end || number == 0)
      fail("the option '", name, "' takes a number from 1, not '", value, "'");
    return number;
  }

  std::string_view name;
  std::string_view value;
};

}  // namespace

void Context::set_option(std::string_view name, std::string_view value) {
  using enum emit::RelocationModel;
  using enum emit::CodeModel;
  using enum ir::FramePointer;
  const std::pair<std::string_view, std::string*> texts[] = {{"mtriple", &options.triple},
                                                             {"march", &options.architecture},
                                                             {"mcpu", &options.cpu},
                                                             {"mattr", &options.features},
                                                             {"default-mattr", &options.default_features}};
  const std::pair<std::string_view, bool*> switches[] = {
      {"function-sections", &options.function_sections}, {"data-sections", &options.data_sections},
      {"verify-machineinstrs", &options.verify},         {"process-symbols", &jit_settings.uses_process},
      {"perf-map", &jit_settings.writes_perf_map},
  };
  const auto is_named = [&](const auto& entry) { return entry.first == name; };
  const Setting setting{name, value};
  if (const auto* text = std::find_if(texts, std::end(texts), is_named); text != std::end(texts)) {
    *text->second = value;
  } else if (const auto* flag = std::find_if(switches, std::end(switches), is_named); flag != std::end(switches)) {
    *flag->second = setting.truth();
  } else if (name == "O") {
    options.level = setting.one_of<u32>({{"0", 0}, {"1", 1}, {"2", 2}, {"3", 3}});
  } else if (name == "j") {
    options.threads = setting.count();
  } else if (name == "float-abi") {
    float_abi = setting.one_of<const char*>({{"default", ""}, {"soft", "+soft-abi"}, {"hard", "+hard-abi"}});
  } else if (name == "relocation-model") {
    options.relocation_model =
        setting.one_of<emit::RelocationModel>({{"static", static_}, {"pic", pic}, {"dynamic-no-pic", static_}});
  } else if (name == "code-model") {
    options.code_model = setting.one_of<std::optional<emit::CodeModel>>(
        {{"small", small}, {"kernel", kernel}, {"medium", medium}, {"large", large}, {"default", {}}});
  } else if (name == "frame-pointer") {
    options.frame_pointer = setting.one_of<ir::FramePointer>({{"none", none}, {"non-leaf", non_leaf}, {"all", all}});
  } else {
    fail("there is no option '", name, "'");
  }
}

driver::Options Context::compile_options() const {
  driver::Options whole = options;
  append(whole.features, whole.features.empty() || float_abi.empty() ? "" : ",", float_abi);
  return whole;
}

}  // namespace lathe::api
