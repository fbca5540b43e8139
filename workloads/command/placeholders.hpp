#pragma once

#include <functional>

#include "model/settings/settings.hpp"

namespace cotenant::workloads::command {

/// Gives the text for a name in braces. Null leaves the braces as they are.
using placeholder_lookup = std::function<std::optional<std::string>(const std::string& name)>;

/// Fills the placeholders in one pass, so that a value is never read as a placeholder itself.
std::string filled_in(std::string_view text, const placeholder_lookup& lookup);

/// A worker's params, its {rank} and its {port}. `others` is asked for any other name.
placeholder_lookup placeholders_of(const tenant_settings& settings, int rank,
                                   const std::string& port, placeholder_lookup others = nullptr);

bool has_placeholder(std::string_view text, std::string_view name);

}  // namespace cotenant::workloads::command
