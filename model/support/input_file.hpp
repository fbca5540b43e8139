#pragma once

// Files that users name. The functions throw input_error with the cause alone.

#include <fstream>
#include <string>
#include <string_view>

namespace cotenant::inline model {

/// A file that is too large is refused before any of it is read.
std::ifstream open_input_file(const std::string& path, std::size_t most_bytes);

std::string read_input_file(const std::string& path, std::size_t most_bytes);

void require_size(std::size_t bytes, std::size_t most_bytes);

/// Windows tools save "Unicode" as UTF-16 with a byte-order mark.
bool is_utf16(std::string_view bytes);

/// The text as UTF-8, without a byte-order mark.
std::string as_utf8(std::string bytes);

/// Refuses compressed files, workbooks and the like.
void require_text(std::string_view text);

}  // namespace cotenant::inline model
