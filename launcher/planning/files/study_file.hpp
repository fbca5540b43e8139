#pragma once

#include <string>
#include <string_view>

#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// Throws input_error that starts with `name` and the line.
study parse_study(std::string_view text, const std::string& name);

/// The text of the file at that path or, failing that, of the ready study of that name.
std::string study_text(const std::string& name_or_path);

}  // namespace cotenant::launcher
