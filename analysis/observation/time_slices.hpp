#pragma once

#include <cstdint>
#include <vector>

#include "analysis/observation/edges.hpp"

namespace cotenant::analysis {

/// Who had a time-sliced device between two consecutive edges of kernels.
///
/// A kernel's recorded time includes the turns of other processes, so kernels seem to overlap. But
/// a process has the device whenever one of its kernels starts or ends:
///
///     worker 0   [=====|- - - - - - - - - -|====]      one kernel, preempted
///     worker 1            [==] [==] [==]
///     holder      0 0 0 s 1 1 1 1 1 1 1  s  0 0 0      s: a switch
struct time_slice {
  std::vector<std::size_t> holders;  ///< Workers that ran kernels. If several, they count equally.
  std::size_t before = 0;            ///< The worker of the first edge.
  std::size_t after = 0;             ///< The worker of the second.
  std::int64_t switch_from_ns = 0;
  std::int64_t switch_to_ns = 0;
};

/// `open` are the workers that have a kernel which has started and not ended.
time_slice time_slice_between(const edge& first, const edge& second, std::vector<std::size_t> open,
                              const recording_setup& setup);

}  // namespace cotenant::analysis
