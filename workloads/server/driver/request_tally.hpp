#pragma once

#include "workloads/server/driver/exchange.hpp"

namespace cotenant::workloads::server {

/// Counts the requests of one window, which end in any order.
///
/// A server queues requests out of sight, so its overload shows only as latencies that keep growing
/// while it is never idle. If they do, its QPS is the answers that came inside the window. If they
/// do not, it is the window's arrivals that were answered, which is right even for requests that
/// take longer than the warm-up.
class request_tally {
 public:
  request_tally(ipc::tally& counters, bool open_loop, bool streams);

  void note_sent(const ipc::query_times& request, const ipc::window& window);
  /// For each request that was noted.
  void count(const exchange_result& result, const ipc::window& window);
  /// Whether a request from before the window's close is still out.
  [[nodiscard]] bool awaits_answers(const ipc::window& window) const {
    return !began_.empty() && *began_.begin() < window.closes;
  }

  /// Completes the counters, and gives the figures that they have no place for.
  [[nodiscard]] worker_result finish(const ipc::window& window);

 private:
  struct latency_sum {
    double seconds = 0;  ///< For a stream, to its first chunk.
    double mean_gaps_s = 0;
    double count = 0;

    void add(const latency_sum& more) {
      *this = {seconds + more.seconds, mean_gaps_s + more.mean_gaps_s, count + more.count};
    }
  };
  struct token_recorders {
    latency_recorder first_token;
    latency_recorder gaps;
  };

  void count_error(const exchange_result& result);
  void count_arrival(const exchange_result& result, const ipc::window& window);
  void count_tokens(const exchange_result& result, const token_stream& stream,
                    const ipc::window& window);
  [[nodiscard]] bool latencies_keep_growing(const ipc::window& window) const;

  ipc::tally* counters_;
  bool open_loop_;
  std::multiset<ipc::instant> began_;  ///< Of the requests that are out.
  ipc::instant busy_since_;
  ipc::instant last_idle_;  ///< Inside the window, the last time that a request found no other out.
  std::uint64_t answers_inside_ = 0;
  std::uint64_t answered_arrivals_ = 0;
  nanoseconds bin_width_{};
  std::vector<latency_sum> bins_;  ///< By the time of arrival.
  error_record errors_;
  token_record tokens_;
  std::unique_ptr<token_recorders> recorders_;  ///< Null unless answers are streamed.
};

}  // namespace cotenant::workloads::server
