#pragma once

#include <random>

#include "ipc/trace.hpp"
#include "model/support/json_fwd.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/server/driver/http_client.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

/// Makes the requests of one replica: the bodies in turn, filled from the trace's rows.
class request_maker {
 public:
  /// Throws std::runtime_error if the file of bodies is no longer what was planned.
  explicit request_maker(const driver_site& site);

  /// Without a trace, `row` is ignored and the bodies take turns.
  [[nodiscard]] http_request make(std::uint64_t row);
  /// A text with the replica's params, {rank} and {port} filled in.
  [[nodiscard]] std::string filled(const std::string& text) const {
    return command::filled_in(text, placeholders_);
  }

 private:
  [[nodiscard]] http_request build(std::size_t body, std::uint64_t row);
  [[nodiscard]] std::optional<std::string> cell(const std::string& column, std::uint64_t row) const;
  [[nodiscard]] std::optional<std::int64_t> length(std::span<const std::string_view> columns,
                                                   std::uint64_t row) const;
  void complete_for_openai(json& body, std::uint64_t row);

  server_settings own_;
  command::placeholder_lookup placeholders_;
  std::optional<ipc::trace_view> trace_;
  std::vector<std::string> bodies_;
  std::vector<http_request> fixed_;  ///< All of them, if there is no trace.
  std::size_t next_body_;
  std::mt19937_64 random_;
};

}  // namespace cotenant::workloads::server
