#include "ipc/tally.hpp"

#include <algorithm>

namespace cotenant {

nanoseconds window::overlap(instant begin, instant end) const {
  return std::max<nanoseconds>(std::min(end, closes) - std::max(begin, opens), {});
}

void tally::count(const query_times& query, const window& counted) {
  const nanoseconds took = query.completed - query.started;
  const bool completed_inside =
      query.completed > counted.opens && query.completed <= counted.closes;
  if (completed_inside && query.started >= counted.opens) {
    queries += 1;
  } else if (took.count() > 0) {
    queries += to_seconds(counted.overlap(query.started, query.completed)) / to_seconds(took);
  }
  // By when it began, not when it ended: a stall across the close must not escape the tail.
  if (const instant began = query.scheduled.value_or(query.started);
      began >= counted.opens && began < counted.closes) {
    latency.record(query.completed - began);
    late_starts += query.started_late ? 1 : 0;
  }
  submitting += counted.overlap(query.started, query.submitted);
}

}  // namespace cotenant
