#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/results/results.hpp"

// What a run was measured on, and when two runs count as the same.
namespace cotenant::analysis {

/// Equal for two runs exactly when their trials may be pooled.
std::string setup_of(const run_header& run);

/// Facts by name, in words.
using setup_sheet = std::map<std::string, std::string>;

setup_sheet sheet_of(const run_header& run);

/// Without what tells one node or card of a cluster from another of its kind.
setup_sheet kind_of_setup(const run_header& run);

/// "driver: 570.86 → 580.159", for everything that differs.
std::vector<std::string> differences_between(setup_sheet before, setup_sheet after);

}  // namespace cotenant::analysis
