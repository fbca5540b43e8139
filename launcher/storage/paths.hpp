#pragma once

#include <string>

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// "sweep.jsonl" becomes "sweep.part-2-of-8.jsonl". A stream or a device keeps its name.
std::string path_for_part(const std::string& path, const study_part& part);

/// Whether a file begins like one of cotenant's results, timelines or reports. Errors suggest
/// --overwrite only for such a file. Plain text and Markdown are never recognised.
bool is_own_file(const std::string& path);

}  // namespace cotenant::launcher
