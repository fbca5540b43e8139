#pragma once

// Files that users name. Both functions throw input_error with the cause alone.

#include <string>

namespace cotenant::inline model {

std::string read_input_file(const std::string& path, std::size_t most_bytes);

/// The text as UTF-8, without a byte-order mark. Windows tools save "Unicode" as UTF-16 with one.
std::string as_utf8(std::string bytes);

}  // namespace cotenant::inline model
