#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cotenant::launcher {

/// The value of `--tenant` as it may be saved and shown.
std::string concealed_tenant_flag(const std::string& text);

/// The same for a whole command line.
std::vector<std::string> concealed_words(std::vector<std::string> words);

/// Whether a study's text names a setting that holds secrets, so that its lines may not be quoted.
bool may_hold_secrets(std::string_view text);

}  // namespace cotenant::launcher
