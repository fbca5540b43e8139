#pragma once

#include <string>

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// "sweep.jsonl" becomes "sweep.part-2-of-8.jsonl". A stream or a device keeps its name.
std::string path_for_part(const std::string& path, const study_part& part);

/// Whether a file begins as one of cotenant's results, timelines or reports does. Only such a file
/// may be advised to be overwritten. Plain text and Markdown cannot be told from a user's own.
bool is_own_file(const std::string& path);

}  // namespace cotenant::launcher
