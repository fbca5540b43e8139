#pragma once

#include <string>

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// "sweep.jsonl" becomes "sweep.part-2-of-8.jsonl". A stream or a device keeps its name.
std::string path_for_part(const std::string& path, const study_part& part);

}  // namespace cotenant::launcher
