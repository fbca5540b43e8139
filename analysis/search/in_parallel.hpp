#pragma once

#include <cstddef>
#include <functional>

namespace cotenant::analysis {

/// Calls `work` with each index below `count`, on all allowed CPUs. After an exception no more
/// calls begin, and it is thrown on.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace cotenant::analysis
