#pragma once

#include <string>

namespace cotenant::launcher {

/// Whether a file begins as one of cotenant's results, timelines or reports does. Only such a file
/// may be advised to be overwritten. Plain text and Markdown cannot be told from a user's own.
bool is_own_file(const std::string& path);

}  // namespace cotenant::launcher
