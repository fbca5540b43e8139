#include "ipc/tally.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::ipc {

nanoseconds window::overlap(instant begin, instant end) const {
  return std::max<nanoseconds>(std::min(end, closes) - std::max(begin, opens), {});
}

nanoseconds window::grace() const {
  return std::clamp<nanoseconds>((closes - opens) / 4, std::chrono::milliseconds{100},
                                 std::chrono::seconds{2});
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
  if (const instant began = query.scheduled.value_or(query.started); window.holds(began)) {
    latency.record(query.completed - began);
    late_starts += query.started_late ? 1 : 0;
  } else if (!query.scheduled && began < window.opens) {
    // A query that spans the whole window is the only latency that its worker has.
    if (query.completed >= window.closes) {
      latency.record(took);
    } else {
      carried_in = std::max(carried_in, query.completed - window.opens);
    }
  }
  if (query.scheduled && query.started < window.closes) {
    ++service.count;
    service.sum_s += to_seconds(took);
    service.sum_of_squares += to_seconds(took) * to_seconds(took);
  }
  submitting += window.overlap(query.started, query.submitted);
}

void tally::count_starved(const query_times& query, const ipc::window& window) {
  const instant began = query.scheduled.value_or(query.started);
  if (began >= window.closes) {
    return;
  }
  starved = 1;
  if (!query.scheduled || began >= window.opens) {
    latency.record(query.completed - began);
    ++unfinished;
  }
}

void tally::give_up(instant from, instant time, double per_second, const ipc::window& window) {
  constexpr std::uint64_t most_batches = 1000;
  from = std::clamp(from, window.opens, window.closes);
  const double span_s = to_seconds(window.closes - from);
  const auto waiting = static_cast<std::uint64_t>(std::llround(span_s * per_second));
  const std::uint64_t batches = std::min(waiting, most_batches);
  for (std::uint64_t batch = 0; batch < batches; ++batch) {
    const instant arrived =
        from + from_seconds(span_s * static_cast<double>(batch + 1) / static_cast<double>(batches));
    latency.record(time - arrived, (waiting + batch) / batches);
  }
  unfinished += waiting;
}

}  // namespace cotenant::ipc
