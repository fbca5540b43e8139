#include "workloads/server/driver/exchange.hpp"

#include <fmt/format.h>

namespace cotenant::workloads::server {

exchange::exchange(const ipc::query_times& times, const asked_lengths& asked, api_kind api,
                   nanoseconds timeout, reporter report)
    : result_{.times = times, .asked = asked}, timeout_(timeout), report_(std::move(report)) {
  if (api == api_kind::openai) {
    stream_.emplace();
  }
}

bool exchange::receive(std::string_view bytes, ipc::instant time) {
  // Far longer than a message shows, so that a secret in it is found whole.
  constexpr std::size_t longest_excerpt = 8 << 10;
  last_bytes_ = time;
  result_.excerpt.append(bytes.substr(0, longest_excerpt - result_.excerpt.size()));
  return !stream_ || stream_->receive(bytes, time);
}

std::optional<std::string> exchange::failure() {
  using enum http_outcome::ending;
  const http_outcome& outcome = result_.outcome;
  if (outcome.status >= 300) {
    return fmt::format("HTTP {}{}", outcome.status,
                       outcome.status < 400 ? ", a redirect, which is not followed" : "");
  }
  if (result_.timed_out()) {
    const bool still_sending = last_bytes_ > result_.times.completed - (timeout_ / 4);
    const std::string_view stalled =
        last_bytes_ ? "an answer that had stalled after" : "no answer within";
    return fmt::format("{} {}",
                       still_sending ? "an answer that was still streaming after" : stalled,
                       duration_text(timeout_));
  }
  if (stream_ && (stream_->problem() || outcome.how == answered)) {
    return stream_->finish(result_.times.completed);
  }
  if (outcome.how == answered) {
    return std::nullopt;
  }
  return fmt::format("{} ({})",
                     outcome.how == not_connected ? "no connection" : "a failed exchange",
                     outcome.cause);
}

void exchange::finish(const http_outcome& outcome) {
  result_.times.completed = ipc::now();
  result_.outcome = outcome;
  result_.failure = failure();
  if (stream_ && !result_.failure) {
    result_.answer = stream_->answer();
  } else if (stream_ && !stream_->error_text().empty()) {
    result_.excerpt = stream_->error_text();
  }
  report_(result_);
}

}  // namespace cotenant::workloads::server
