#pragma once

#include "ipc/trace.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/server/driver/http_client.hpp"
#include "workloads/server/driver/llm_requests.hpp"
#include "workloads/server/request_bodies.hpp"
#include "workloads/server/trace_prompts.hpp"

namespace cotenant::workloads::server {

struct made_request : http_request {
  asked_lengths asked;
};

/// Makes the requests of one replica: the bodies in turn, filled from the trace's rows.
class request_maker {
 public:
  /// Throws std::runtime_error if the file of bodies is no longer what was planned.
  explicit request_maker(const driver_site& site);

  /// Call it before each window, which may play another part of the trace.
  void begin_window(const ipc::contract& contract);
  /// Without a trace, `row` is ignored and the bodies take turns.
  [[nodiscard]] made_request make(std::uint64_t row);
  /// A text with the replica's params, {rank} and {port} filled in.
  [[nodiscard]] std::string filled(const std::string& text) const {
    return command::filled_in(text, placeholders_);
  }

  [[nodiscard]] llm_requests& llm() { return llm_; }

 private:
  [[nodiscard]] made_request build(std::size_t body, std::uint64_t row);
  [[nodiscard]] std::optional<std::string> cell(const std::string& column, std::uint64_t row) const;
  void complete_from_trace(json& body, std::uint64_t row) const;

  server_settings own_;
  command::placeholder_lookup placeholders_;
  request_bodies requests_;
  llm_requests llm_;
  std::optional<ipc::trace_view> trace_;
  std::optional<trace_prompts> trace_prompts_;
  std::vector<made_request> fixed_;  ///< All of them, unless they differ each time.
  std::size_t next_body_;
};

}  // namespace cotenant::workloads::server
