#pragma once

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// Why a server's figures may be those of its failures, or of the load generator.
std::vector<std::string> request_cautions(const group_summary& group);

}  // namespace cotenant::analysis
