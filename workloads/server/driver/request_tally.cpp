#include "workloads/server/driver/request_tally.hpp"

#include <cmath>
#include <utility>

namespace cotenant::workloads::server {

request_tally::request_tally(ipc::tally& counters, const ipc::contract& contract, bool streams)
    : counters_(&counters), contract_(&contract), streams_(streams) {}

void request_tally::follow(const ipc::window& window) {
  if (counters_->follow(window)) {
    answers_inside_ = answered_arrivals_ = {};
    errors_ = {};
    tokens_ = {.good_answers = 0};
  }
}

void request_tally::advance_to(ipc::instant time) {
  crowd_seconds_ +=
      static_cast<double>(out_.size()) * to_seconds(time - std::exchange(last_change_, time));
}

void request_tally::note_sent(const ipc::query_times& request) {
  advance_to(request.started);
  const auto found = static_cast<double>(out_.size());
  // Later requests weigh more, so that the empty start is soon forgotten.
  usually_out_ += (found - usually_out_) * 3 / (++sent_ + 2);
  // At a random moment the request being served is half done, and the new one adds a whole.
  const bool is_random = contract_->arrival == arrival_kind::poisson && !contract_->trace;
  const double sharers = found == 0 ? 1 : found + (is_random ? 0.5 : 0);
  busy_since_ = out_.empty() ? request.started : busy_since_;
  // Until its first answer, a server is only filling.
  const bool is_telling = found >= std::floor(usually_out_) && counters_->flow.answered > 0;
  out_.emplace(request.scheduled.value_or(request.started),
               sent_request{is_telling ? sharers : 0, crowd_seconds_});
}

void request_tally::count_error(const exchange_result& result) {
  ++counters_->errors;
  ++(result.timed_out() ? errors_.timed_out : errors_.failed);
  ++errors_.causes[result.failure.value_or("")];
}

void request_tally::count_arrival(const exchange_result& result) {
  if (result.failure) {
    count_error(result);
    return;
  }
  const nanoseconds latency = result.times.completed - result.began();
  counters_->latencies().record(latency);
  answered_arrivals_.add(to_seconds(latency));
  // Waking from a sleep takes a moment, which matters only beside a short latency.
  const nanoseconds lateness = result.times.started - result.began();
  counters_->late_starts += result.times.started_late && 10 * lateness > latency ? 1 : 0;
}

bool request_tally::is_within(latency_kind kind, nanoseconds latency) const {
  const std::int64_t limit = contract_->limits_ns.at(static_cast<std::size_t>(kind));
  return limit == 0 || latency.count() <= limit;
}

void request_tally::count_lengths(const asked_lengths& asked, const streamed_answer& answer) {
  const std::uint64_t tokens = answer.answer_tokens.value_or(answer.chunks());
  ++tokens_.answers;
  tokens_.uncounted_answers += answer.answer_tokens ? 0 : 1;
  tokens_.prompt_tokens += answer.prompt_tokens.value_or(0);
  tokens_.answer_tokens += tokens;
  tokens_.hidden_tokens += answer.hidden_tokens;
  tokens_.cached_tokens += answer.cached_tokens;
  // Servers differ in whether they count special tokens.
  const auto is_far_under = [](std::uint64_t count, std::uint64_t other) {
    return 10 * (count + 1) < 9 * other;
  };
  const std::uint64_t prompt = answer.prompt_tokens.value_or(0);
  tokens_.cut_prompts += prompt > 0 && is_far_under(prompt, asked.least_prompt) ? 1 : 0;
  const bool is_short =
      answer.answer_tokens && is_far_under(std::max(tokens, answer.chunks()), asked.least_answer);
  const bool is_long =
      asked.most_answer > 0 && is_far_under(asked.most_answer, tokens - answer.hidden_tokens);
  tokens_.wrong_lengths += is_short || is_long ? 1 : 0;
}

void request_tally::count_tokens(const exchange_result& result, const streamed_answer& answer,
                                 const ipc::window& window) {
  const bool is_counted = window.holds(result.began()) && !result.times.given_up;
  const auto chunks = static_cast<double>(answer.chunks());
  for (const std::vector<ipc::instant>& times : answer.choices) {
    const auto inside =
        std::ranges::count_if(times, [&](ipc::instant time) { return window.holds(time); });
    tokens_.in_window += static_cast<double>(answer.answer_tokens.value_or(answer.chunks())) *
                         static_cast<double>(inside) / chunks;
    // A closed loop's answers may all have begun before the window.
    for (std::size_t index = 1; index < times.size(); ++index) {
      if (contract_->rate ? is_counted : window.holds(times[index])) {
        counters_->latencies(latency_kind::token_gap).record(times[index] - times[index - 1]);
      }
    }
  }
  if (!is_counted) {
    return;
  }
  count_lengths(result.asked, answer);
  bool is_good = is_within(latency_kind::whole, result.times.completed - result.began());
  nanoseconds first = nanoseconds::max();
  for (const std::vector<ipc::instant>& times : answer.choices) {
    first = std::min(first, times.front() - result.began());
    const nanoseconds mean_gap =
        (times.back() - times.front()) / std::max<std::int64_t>(std::ssize(times) - 1, 1);
    is_good = is_good && is_within(latency_kind::token_gap, mean_gap);
  }
  if (!answer.choices.empty()) {
    counters_->latencies(latency_kind::first_token).record(first);
    is_good = is_good && is_within(latency_kind::first_token, first);
  }
  tokens_.good_answers = tokens_.good_answers.value_or(0) + (is_good ? 1 : 0);
}

void request_tally::count(const exchange_result& result, const ipc::window& window) {
  const ipc::query_times& times = result.times;
  follow(window);
  advance_to(times.completed);
  const auto [sharers, crowd_seconds] = out_.extract(result.began()).mapped();
  counters_->flow.timed_out += result.timed_out() ? 1 : 0;
  counters_->flow.failed += result.failure ? 1 : 0;
  if (result.answer) {
    count_tokens(result, *result.answer, window);
  }
  if (!contract_->rate) {
    if (!result.failure) {
      counters_->count(times, window);
    } else if (window.overlap(times.started, times.completed).count() > 0) {
      count_error(result);
    }
    return;
  }
  if (!result.failure) {
    const nanoseconds holdup =
        from_seconds(to_seconds(times.completed - result.began()) / std::max(sharers, 1.0));
    counters_->note_answer(times, sharers > 0 ? std::optional{holdup} : std::nullopt, window);
    counters_->flow.crowds += (crowd_seconds_ - crowd_seconds) /
                              std::max(to_seconds(times.completed - times.started), 1e-9);
    if (window.holds(times.completed)) {
      answers_inside_.add(to_seconds(times.completed - result.began()));
    }
    counters_->queries = static_cast<double>(answers_inside_.count);
  }
  counters_->service.sum_s +=
      to_seconds(window.overlap(std::exchange(busy_since_, times.completed), times.completed));
  if (window.holds(result.began()) && !times.given_up) {
    count_arrival(result);
  }
}

/// Whether more arrives than it was seen to serve, and requests wait longer than those before them.
bool request_tally::may_fall_behind() const {
  const double rate = contract_->rate.value_or(0) / contract_->procs;
  return counters_->unfinished > 0 || errors_.timed_out > 0 ||
         (rate * counters_->holdup.mean_s() > 1 &&
          answered_arrivals_.mean_s() > 1.01 * answers_inside_.mean_s());
}

worker_result request_tally::finish(const ipc::window& window) {
  if (contract_->rate) {
    // A server that keeps up is credited with the window's arrivals, even if it answered some after
    // the close. Any other is credited only with the answers that came inside.
    const bool falls_behind = may_fall_behind();
    counters_->last_caught_up = falls_behind ? ipc::instant{} : window.closes;
    counters_->queries =
        static_cast<double>((falls_behind ? answers_inside_ : answered_arrivals_).count);
    // A query's part of the time in which the server had any.
    counters_->service.count = answers_inside_.count;
    tokens_.in_window =
        falls_behind ? tokens_.in_window : static_cast<double>(tokens_.answer_tokens);
  }
  worker_result result{.errors = errors_};
  if (streams_) {
    tokens_.first_token = latency_histogram{counters_->latencies(latency_kind::first_token)};
    tokens_.gaps = latency_histogram{counters_->latencies(latency_kind::token_gap)};
    result.tokens = tokens_;
  }
  return result;
}

}  // namespace cotenant::workloads::server
