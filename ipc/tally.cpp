#include "ipc/tally.hpp"

#include <algorithm>
#include <cmath>
#include <new>

namespace cotenant::ipc {

nanoseconds window::overlap(instant begin, instant end) const {
  return std::max<nanoseconds>(std::min(end, closes) - std::max(begin, opens), {});
}

nanoseconds window::grace() const {
  return std::clamp<nanoseconds>((closes - opens) / 4, std::chrono::milliseconds{100},
                                 std::chrono::seconds{2});
}

bool tally::follow(const ipc::window& window) {
  if (opened == window.opens) {
    return false;
  }
  const flow_counts kept = flow;
  const instant last = last_completed;
  if (opened != instant{}) {
    new (this) tally;
  }
  flow = kept;
  last_completed = last;
  opened = window.opens;
  return true;
}

void tally::note_answer(const query_times& query, std::optional<nanoseconds> held_up,
                        const ipc::window& window) {
  ++flow.answered;
  flow.latency_s += to_seconds(query.completed - query.scheduled.value_or(query.started));
  last_completed = query.completed;
  if (held_up) {
    ++flow.holdups;
    flow.holdup_s += to_seconds(*held_up);
    if (window.holds(query.completed)) {
      holdup.add(to_seconds(*held_up));
    }
  }
}

worker_reading tally::glimpse() const {
  const auto glimpse_of = [&](latency_kind kind) {
    return latency_histogram::glimpse_of(recorders.at(static_cast<std::size_t>(kind)));
  };
  worker_reading seen{.flow = flow,
                      .counted = {.queries = queries,
                                  .latency = glimpse_of(latency_kind::whole),
                                  .service = service,
                                  .holdup = holdup,
                                  .carried_in_s = to_seconds(carried_in),
                                  .errors = error_record{.failed = errors}}};
  if (const auto first = glimpse_of(latency_kind::first_token); first.count() > 0) {
    seen.counted.tokens = {.first_token = first, .gaps = glimpse_of(latency_kind::token_gap)};
  }
  return seen;
}

void tally::count(const query_times& query, const ipc::window& window) {
  const nanoseconds took = query.completed - query.started;
  // The time between two queries is lost to the queue too, if the second was waiting.
  const instant taken =
      query.scheduled < last_completed ? std::min(query.started, last_completed) : query.started;
  note_answer(query, query.scheduled ? std::optional{query.completed - taken} : std::nullopt,
              window);
  if (query.completed < window.opens) {
    return;
  }

  const bool completed_inside = query.completed > window.opens && query.completed <= window.closes;
  if (completed_inside && query.started >= window.opens) {
    queries += 1;
  } else if (took.count() > 0) {
    queries += to_seconds(window.overlap(query.started, query.completed)) / to_seconds(took);
  }
  // A latency counts if its query began in the window, so that a stall across the close is
  // included.
  if (const instant began = query.scheduled.value_or(query.started); window.holds(began)) {
    latencies().record(query.completed - began);
    late_starts += query.started_late ? 1 : 0;
  } else if (!query.scheduled && began < window.opens) {
    // A query that spans the whole window is the only latency that its worker has.
    if (query.completed >= window.closes) {
      latencies().record(took);
    } else {
      carried_in = std::max(carried_in, query.completed - window.opens);
    }
  }
  if (query.scheduled && query.started < window.closes) {
    service.add(to_seconds(took));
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
    latencies().record(query.completed - began);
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
    latencies().record(time - arrived, (waiting + batch) / batches);
  }
  unfinished += waiting;
}

}  // namespace cotenant::ipc
