#include "ipc/tally.hpp"

#include <algorithm>

namespace cotenant::ipc {

nanoseconds window::overlap(instant begin, instant end) const {
  return std::max<nanoseconds>(std::min(end, closes) - std::max(begin, opens), {});
}

void tally::count(const query_times& query, const ipc::window& window) {
  const nanoseconds took = query.completed - query.started;
  const bool completed_inside = query.completed > window.opens && query.completed <= window.closes;
  if (completed_inside && query.started >= window.opens) {
    queries += 1;
  } else if (took.count() > 0) {
    queries += to_seconds(window.overlap(query.started, query.completed)) / to_seconds(took);
  }
  // A latency counts if its query began in the window, so that a stall across the close is
  // included.
  if (const instant began = query.scheduled.value_or(query.started);
      began >= window.opens && began < window.closes) {
    latency.record(query.completed - began);
    late_starts += query.started_late ? 1 : 0;
  }
  submitting += window.overlap(query.started, query.submitted);
}

}  // namespace cotenant::ipc
