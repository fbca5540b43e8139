#pragma once

#include <map>

#include "ipc/contract.hpp"
#include "workloads/server/driver/exchange.hpp"

namespace cotenant::workloads::server {

/// Counts the requests of one window, which end in any order.
///
/// A server queues requests out of sight, but Little's law shows what it can serve: a request that
/// finds n others in flight, and takes t, has seen it work at n / t or more. So t / n is the
/// request's holdup. Only requests that find the server at least as full as usual have one.
class request_tally {
 public:
  request_tally(ipc::tally& counters, const ipc::contract& contract, bool streams);

  /// Starts again from nothing if the window has been opened anew.
  void follow(const ipc::window& window);

  void note_sent(const ipc::query_times& request);
  /// For each request that was noted.
  void count(const exchange_result& result, const ipc::window& window);
  /// Whether a request from before the window's close is still out.
  [[nodiscard]] bool awaits_answers(const ipc::window& window) const {
    return !out_.empty() && out_.begin()->first < window.closes;
  }

  /// Completes the counters, and gives the figures that they have no place for.
  [[nodiscard]] worker_result finish(const ipc::window& window);

 private:
  struct sent_request {
    double sharers = 0;  ///< Divides its latency into its holdup. 0 if it has none.
    double crowd_seconds = 0;
  };

  void advance_to(ipc::instant time);
  void count_error(const exchange_result& result);
  void count_arrival(const exchange_result& result);
  void count_lengths(const asked_lengths& asked, const streamed_answer& answer);
  void count_tokens(const exchange_result& result, const streamed_answer& answer,
                    const ipc::window& window);
  [[nodiscard]] bool is_within(latency_kind kind, nanoseconds latency) const;
  [[nodiscard]] bool may_fall_behind() const;

  ipc::tally* counters_;
  const ipc::contract* contract_;
  bool streams_;
  std::multimap<ipc::instant, sent_request> out_;  ///< By their start.
  double crowd_seconds_ = 0;  ///< The number in flight, summed over time until `last_change_`.
  ipc::instant last_change_;
  double sent_ = 0;
  double usually_out_ = 0;  ///< What recent requests found in flight.
  ipc::instant busy_since_;
  service_record answers_inside_;     ///< The latencies of the answers that came in the window.
  service_record answered_arrivals_;  ///< Those of the window's arrivals.
  error_record errors_;
  token_record tokens_;
};

}  // namespace cotenant::workloads::server
