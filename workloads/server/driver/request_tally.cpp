#include "workloads/server/driver/request_tally.hpp"

namespace cotenant::workloads::server {

request_tally::request_tally(ipc::tally& counters, bool open_loop, bool streams)
    : counters_(&counters),
      open_loop_(open_loop),
      recorders_(streams ? std::make_unique<token_recorders>() : nullptr) {}

void request_tally::note_sent(const ipc::query_times& request, const ipc::window& window) {
  using namespace std::chrono_literals;
  if (bin_width_.count() == 0) {
    bin_width_ = std::clamp<nanoseconds>((window.closes - window.opens) / 300, 1ms, 100ms);
  }
  busy_since_ = began_.empty() ? request.started : busy_since_;
  last_idle_ = began_.empty() && request.started < window.closes ? request.started : last_idle_;
  began_.insert(request.scheduled.value_or(request.started));
}

void request_tally::count_error(const exchange_result& result) {
  ++(result.timed_out() ? errors_.timed_out : errors_.failed);
  ++errors_.causes[result.failure.value_or("")];
}

void request_tally::count_arrival(const exchange_result& result, const ipc::window& window) {
  const nanoseconds latency = result.times.completed - result.began();
  if (result.failure) {
    count_error(result);
  } else {
    counters_->latency.record(latency);
    ++answered_arrivals_;
    // Waking from a sleep takes a moment, which matters only beside a short latency.
    const nanoseconds lateness = result.times.started - result.began();
    counters_->late_starts += result.times.started_late && 10 * lateness > latency ? 1 : 0;
  }
  if (!result.failure || result.timed_out()) {
    const auto bin = static_cast<std::size_t>((result.began() - window.opens) / bin_width_);
    bins_.resize(std::max(bins_.size(), bin + 1));
    latency_sum own{.seconds = to_seconds(latency), .count = 1};
    if (result.stream && result.stream->chunks.size() > 1) {
      const std::vector<ipc::instant>& chunks = result.stream->chunks;
      own.seconds = to_seconds(chunks.front() - result.began());
      own.mean_gaps_s =
          to_seconds(chunks.back() - chunks.front()) / static_cast<double>(chunks.size() - 1);
    }
    bins_[bin].add(own);
  }
}

void request_tally::count_tokens(const exchange_result& result, const token_stream& stream,
                                 const ipc::window& window) {
  const std::vector<ipc::instant>& chunks = stream.chunks;
  const std::uint64_t tokens = stream.answer_tokens.value_or(chunks.size());
  if (!chunks.empty()) {
    const auto inside =
        std::ranges::count_if(chunks, [&](ipc::instant time) { return window.holds(time); });
    tokens_.in_window += static_cast<double>(tokens) * static_cast<double>(inside) /
                         static_cast<double>(chunks.size());
  }
  if (!window.holds(result.began()) || result.times.given_up) {
    return;
  }
  tokens_.prompt_tokens += stream.prompt_tokens.value_or(0);
  tokens_.answer_tokens += tokens;
  ++tokens_.answers;
  tokens_.uncounted_answers += stream.answer_tokens ? 0 : 1;
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    index == 0 ? recorders_->first_token.record(chunks[0] - result.began())
               : recorders_->gaps.record(chunks[index] - chunks[index - 1]);
  }
}

void request_tally::count(const exchange_result& result, const ipc::window& window) {
  const ipc::query_times& times = result.times;
  began_.erase(began_.find(result.began()));
  if (result.stream && !result.failure) {
    count_tokens(result, *result.stream, window);
  }
  if (!open_loop_) {
    if (!result.failure) {
      counters_->count(times, window);
    } else if (window.overlap(times.started, times.completed).count() > 0) {
      count_error(result);
    }
    return;
  }
  answers_inside_ += !result.failure && window.holds(times.completed) ? 1 : 0;
  counters_->service.sum_s +=
      to_seconds(window.overlap(std::exchange(busy_since_, times.completed), times.completed));
  if (window.holds(result.began()) && !times.given_up) {
    count_arrival(result, window);
  }
}

bool request_tally::latencies_keep_growing(const ipc::window& window) const {
  // Arrivals that exceed the capacity by some share make the latency grow by that share of the
  // time.
  constexpr double least_growth = 0.01;
  const nanoseconds third = (window.closes - window.opens) / 3;
  std::array<latency_sum, 3> thirds{};
  for (std::int64_t bin = 0; const latency_sum& each : bins_) {
    thirds.at(static_cast<std::size_t>(std::min<std::int64_t>(bin++ * bin_width_ / third, 2)))
        .add(each);
  }
  // A stream counts as if it had the mean length, so that longer answers do not pass for a queue.
  const double mean_tokens = static_cast<double>(tokens_.answer_tokens) /
                             std::max(static_cast<double>(tokens_.answers), 1.0);
  const auto mean_of = [&](const latency_sum& sum) {
    return (sum.seconds + (mean_tokens * sum.mean_gaps_s)) / sum.count;
  };
  const auto grows = [&](const latency_sum& from, const latency_sum& to) {
    return from.count > 0 && to.count > 0 &&
           mean_of(to) - mean_of(from) > least_growth * to_seconds(third);
  };
  return grows(thirds[0], thirds[1]) && grows(thirds[1], thirds[2]);
}

worker_result request_tally::finish(const ipc::window& window) {
  if (open_loop_) {
    const bool falls_behind = counters_->unfinished > 0 ||
                              (last_idle_ < window.opens + ((window.closes - window.opens) / 2) &&
                               latencies_keep_growing(window));
    counters_->last_caught_up = falls_behind ? ipc::instant{} : window.closes;
    counters_->queries = static_cast<double>(falls_behind ? answers_inside_ : answered_arrivals_);
    // A query's part of the time in which the server had any.
    counters_->service.count = answers_inside_;
    tokens_.in_window =
        falls_behind ? tokens_.in_window : static_cast<double>(tokens_.answer_tokens);
  }
  worker_result result{.errors = errors_};
  if (recorders_) {
    tokens_.first_token = latency_histogram{recorders_->first_token};
    tokens_.gaps = latency_histogram{recorders_->gaps};
    result.tokens = tokens_;
  }
  return result;
}

}  // namespace cotenant::workloads::server
