#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

/// The bodies that `request` gives, with their placeholders still in them.
struct request_bodies {
  std::vector<std::string> texts;       ///< Empty without `request`.
  std::optional<std::string> checksum;  ///< Null unless `request` names a file.
};

/// Throws input_error, which names the file and the cause.
request_bodies read_request_bodies(const server_settings& settings);

/// Whether a body starts as JSON does. Its placeholders may keep it from being that yet.
bool looks_like_json(std::string_view body);

}  // namespace cotenant::workloads::server
