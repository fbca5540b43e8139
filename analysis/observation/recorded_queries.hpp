#pragma once

#include <vector>

#include "analysis/observation/reader.hpp"

namespace cotenant::analysis {

/// A few whole queries of the first worker, for a profile. Where their starts are not known, one
/// stretch stands for as many as it holds; with `needs_whole_window` that is the whole window.
/// Empty if even one is too long.
std::vector<recorded_query> cut_into_queries(const recording& recorded,
                                             const recorded_queries& queries,
                                             bool needs_whole_window);

}  // namespace cotenant::analysis
