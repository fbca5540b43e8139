#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>

namespace cotenant::launcher {

/// Throws input_error, naming `flag`, if the file cannot be written or exists and may not be
/// replaced.
void check_writable(std::string_view flag, const std::string& path, bool overwrite);

/// To standard output if there is no path. A file is replaced only once the new one is whole.
/// Throws std::system_error.
void write_output(const std::optional<std::string>& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace cotenant::launcher
