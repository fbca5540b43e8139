#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::ipc {

/// The version of the contract that this build understands. 1 is the first release's client, which
/// has neither shared queues nor several windows. 2 adds both. 3 adds traces, delays, idling and
/// open-ended windows.
constexpr int contract_version = 3;

constexpr const char* client_too_old =
    "the program's copy of libcotenant is too old for these settings; link it with the launcher's";

/// All that a worker's loop has to know of its trial. It is the only part of the job that the
/// client library reads, so that an older copy of that library can join a newer launcher. Keys are
/// only ever added, and a reader ignores those that it does not know.
struct contract {
  /// The oldest version that would measure this tenant correctly. An older reader refuses to join.
  int needs_version = 1;
  int procs = 1;  ///< Workers that serve this window. Those of a higher rank sit it out.
  std::optional<double> rate;  ///< Queries a second over all the tenant's workers, in an open loop.
  arrival_kind arrival = arrival_kind::poisson;
  dispatch_mode dispatch = dispatch_mode::split;
  std::string trace;  ///< The path of a trace_view, which is then scaled to `rate`. Empty for none.
  std::int64_t start_delay_ns = 0;
  bool joins = true;  ///< False if a supervisor fills the slot, for a program that is run as it is.
  std::uint64_t seed = 0;  ///< Seed of the tenant's arrivals.
  wait_mode wait = wait_mode::spin;
  int warm_up_queries = 1;
  std::map<std::string, std::string> settings;  ///< What cotenant_setting() returns.

  int rank = 0;  ///< The worker's own, from the job's list of workers.

  [[nodiscard]] nanoseconds start_delay() const { return nanoseconds{start_delay_ns}; }

  /// Nothing is to be gained by spinning for a query that never comes.
  [[nodiscard]] wait_mode effective_wait() const { return rate == 0.0 ? wait_mode::block : wait; }
};

void to_json(json& object, const contract& value);
void from_json(const json& object, contract& value);

/// One worker's contract, from a job's keys `contracts` (one for each tenant) and `workers`. Throws
/// std::runtime_error if it needs a later version.
ipc::contract contract_of(const json& job, std::size_t worker);

}  // namespace cotenant::ipc
