// `lathe explain`: compiles one function, and tells how it went as a page for a browser.
#pragma once

#include <string>
#include <string_view>

#include "driver/options.h"
#include "emit/output.h"
#include "explain/story.h"

namespace lathe::explain {

// `input` is as read::IrSource needs it, and `function` as choose_function does. Throws an Error.
Story tell_story(std::string_view input, std::string_view file_name, std::string_view function, driver::Options options,
                 emit::Output& log);

// One file of HTML, which needs no other.
std::string make_page(const Story& story);

}  // namespace lathe::explain
