#pragma once

#include <functional>
#include <set>

#include "model/settings/settings.hpp"

namespace cotenant::workloads::command {

/// Gives the text for a name in braces. Null leaves the braces as they are.
using placeholder_lookup = std::function<std::optional<std::string>(const std::string& name)>;

/// Fills the placeholders in one pass, so that a value is never read as a placeholder itself.
std::string filled_in(std::string_view text, const placeholder_lookup& lookup);

/// A worker's params, its {rank} and its {port}. `others` is asked for any other name.
placeholder_lookup placeholders_of(const tenant_settings& settings, int rank,
                                   const std::string& port, placeholder_lookup others = nullptr);

/// The folder, or else the argument or variable, that has {run} in it. Empty if none has.
std::string outputs_by_run(const tenant_settings& settings);

bool has_placeholder(std::string_view text, std::string_view name);

/// The columns that a text has a placeholder for, whatever its letter case.
std::set<std::size_t> columns_filling(std::string_view text,
                                      const std::vector<std::string>& columns);

}  // namespace cotenant::workloads::command
