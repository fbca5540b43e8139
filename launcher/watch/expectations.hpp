#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/watching/drift.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::launcher {

/// What the files of `launcher export` would run, for these results and these of their GPUs. Throws
/// input_error.
std::vector<analysis::expected_gpu> expectations_in(const std::vector<std::string>& results_files,
                                                    const std::optional<unit_set>& gpus);

}  // namespace cotenant::launcher
