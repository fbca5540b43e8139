#pragma once

#include "workloads/command/driver/driven_round.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/server/driver/request_maker.hpp"

namespace cotenant::workloads::server {

/// What the driver of one replica sends its requests with.
struct request_channel {
  http_client& client;
  request_maker& maker;
  server_settings settings;
  nanoseconds timeout;
};

/// Loads a replica from the warm-up until the load is ended, and counts the window's requests. Some
/// requests may still be out afterwards, whose listeners must not be called.
worker_result generate_load(const driver_site& site, const command::driven_round& round,
                            const request_channel& channel);

}  // namespace cotenant::workloads::server
