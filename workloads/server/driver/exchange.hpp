#pragma once

#include "ipc/tally.hpp"
#include "workloads/server/driver/http_client.hpp"
#include "workloads/server/driver/llm_requests.hpp"
#include "workloads/server/driver/token_stream.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

/// What became of one request.
struct exchange_result {
  ipc::query_times times;
  http_outcome outcome;
  std::optional<std::string>
      failure;          ///< One of a few texts, so that failures can be counted by it.
  std::string excerpt;  ///< Of what the server said.
  std::optional<streamed_answer> answer;  ///< Only a good answer of api openai has one.
  asked_lengths asked;

  /// When its latency starts.
  [[nodiscard]] ipc::instant began() const { return times.scheduled.value_or(times.started); }
  [[nodiscard]] bool timed_out() const { return outcome.how == http_outcome::ending::timed_out; }
};

/// Follows one request, and judges its answer.
class exchange final : public http_listener {
 public:
  using reporter = std::function<void(const exchange_result&)>;

  exchange(const ipc::query_times& times, const asked_lengths& asked, api_kind api,
           nanoseconds timeout, reporter report);

  bool receive(std::string_view bytes, ipc::instant time) override;
  void finish(const http_outcome& outcome) override;

 private:
  [[nodiscard]] std::optional<std::string> failure();

  exchange_result result_;
  std::optional<token_stream> stream_;
  nanoseconds timeout_;
  reporter report_;
  std::optional<ipc::instant> last_bytes_;
};

}  // namespace cotenant::workloads::server
