#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

struct request_body {
  std::string text;
  bool is_data = false;  ///< It is in the plain form already, and has no placeholders.
};

/// The bodies that `request` gives.
struct request_bodies {
  std::vector<request_body> bodies;  ///< Empty for GET.
  std::string checksum;              ///< Empty unless `request` names a file.
  std::set<std::string> unused;      ///< Keys and columns that are not sent.
  bool lacks_prompts = false;        ///< Whether some body leaves its prompt to a trace.
  bool lacks_lengths = false;
};

/// Throws input_error, which names the file and the cause.
request_bodies read_request_bodies(const server_settings& settings);

/// Whether a body starts as JSON does. Its placeholders may keep it from being that yet.
bool looks_like_json(std::string_view body);

/// A body with its placeholders filled, escaped if it is JSON. A binary body has none.
std::string filled_body(const std::string& body, const command::placeholder_lookup& values);

/// Null unless it is JSON once each placeholder is filled: `name` with this value, and others with
/// 0.
std::optional<json> as_filled_json(const std::string& body, const std::string& name = "",
                                   const std::string& value = "0");

}  // namespace cotenant::workloads::server
