#include "model/results/recording.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::inline model {

bool recorded_query::plausible() const {
  const auto is_time = [](std::int64_t time_ns) {
    constexpr std::int64_t day_ns = 86'400'000'000'000;
    return time_ns >= 0 && time_ns < day_ns;
  };
  const auto is_operation = [&](const activity& each) {
    constexpr std::int64_t most_size = std::int64_t{1} << 44U;
    return is_time(each.issued_ns) && is_time(each.end_ns) && each.issued_ns <= each.start_ns &&
           each.size >= 0 && each.size < most_size;
  };
  return length_ns > 0 && is_time(length_ns) && worth > 0 && std::isfinite(worth) &&
         operations.size() <= most_operations_of_a_query &&
         std::ranges::all_of(operations, is_operation) &&
         std::ranges::all_of(waits, is_time, &host_wait::to_ns);
}

}  // namespace cotenant::inline model
