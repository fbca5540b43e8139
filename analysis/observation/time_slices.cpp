#include <utility>

#include "analysis/observation/delays.hpp"

namespace cotenant::analysis {

time_slice time_slice_between(const edge& first, const edge& second, std::vector<std::size_t> open,
                              const recording_setup& setup) {
  time_slice slice{.holders = std::move(open), .before = first.worker(), .after = second.worker()};
  // A third process can have had a turn, unseen, only if there was time for a whole one.
  const std::int64_t turns_seen = slice.before == slice.after ? 1 : 2;
  if (second.time_ns - first.time_ns < turns_seen * setup.timeslice.count()) {
    std::erase_if(slice.holders, [&](std::size_t worker) {
      return worker != slice.before && worker != slice.after;
    });
  }
  if (slice.before == slice.after) {
    return slice;
  }
  const std::int64_t length_ns =
      slice.holders.empty() ? second.time_ns - first.time_ns : setup.switch_time.count();
  slice.switch_from_ns =
      second.kind == edge_kind::start ? second.time_ns - length_ns : first.time_ns;
  slice.switch_to_ns = slice.switch_from_ns + length_ns;
  return slice;
}

}  // namespace cotenant::analysis
