#pragma once

#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads::server {

enum class api_kind : std::uint8_t { plain, openai };
constexpr auto names_of(api_kind) { return names("plain", "openai"); }

struct server_settings {
  std::optional<std::string> url;
  std::optional<std::string> request;
  api_kind api{};
  std::optional<std::string> request_options;
  std::vector<std::string> headers;  ///< Their values are concealed in all that is stored.
  int inflight{};
  int max_inflight{};
  std::optional<nanoseconds> request_timeout;
};

std::vector<setting_spec> request_settings();

/// "Name: (hidden)".
std::string concealed_header(std::string_view header);

}  // namespace cotenant::workloads::server
