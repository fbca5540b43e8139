#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::ipc {

/// The version of the contract that this build understands.
constexpr int contract_version = 1;

/// All that a worker's loop has to know of its trial. It is the only part of the job that the
/// client library reads, so that an older copy of that library can join a newer launcher. Keys are
/// only ever added, and a reader ignores those that it does not know.
struct contract {
  /// The oldest version that would measure this tenant correctly. An older reader refuses to join.
  int needs_version = 1;
  int procs = 1;
  std::optional<double> rate;  ///< Queries a second over all the tenant's workers, in an open loop.
  arrival_kind arrival = arrival_kind::poisson;
  wait_mode wait = wait_mode::spin;
  int warm_up_queries = 1;
  std::map<std::string, std::string> settings;  ///< What cotenant_setting() returns.

  // These differ between a tenant's workers, so they are taken from the job's list of workers.
  int rank = 0;
  std::uint64_t seed = 0;
};

void to_json(json& object, const contract& value);
void from_json(const json& object, contract& value);

/// One worker's contract, from a job's keys `contracts` (one for each tenant), `workers` and
/// `seed`. Throws std::runtime_error if it needs a later version.
ipc::contract contract_of(const json& job, std::size_t worker);

}  // namespace cotenant::ipc
