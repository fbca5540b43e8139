#pragma once

#include <memory>
#include <string>
#include <vector>

#include "launcher/watch/server/metrics_server.hpp"
#include "model/results/snapshot.hpp"

namespace cotenant::launcher {

/// What is unknown has no sample.
std::vector<gauge> gauges_of(const snapshot& now);

struct listening_address {
  std::string host = "127.0.0.1";
  int port = 9410;
};

/// "HOST:PORT", "PORT" or nothing. Throws input_error.
listening_address parse_listening_address(const std::string& text);

/// Throws input_error.
std::unique_ptr<metrics_server> serve_metrics(const listening_address& address);

}  // namespace cotenant::launcher
