#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "ipc/trace.hpp"
#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::ipc {

/// All that a worker's loop has to know of its trial. It is the only part of the job that the
/// client library reads, which therefore links no workload.
struct contract {
  int procs = 1;  ///< Workers that serve this window. Those of a higher rank sit it out.
  std::optional<double> rate;  ///< Queries a second over all the tenant's workers, in an open loop.
  arrival_kind arrival = arrival_kind::poisson;
  dispatch_mode dispatch = dispatch_mode::split;
  std::optional<trace_part> trace;  ///< It is scaled to `rate`.
  std::int64_t start_delay_ns = 0;
  bool joins = true;  ///< False if a supervisor fills the slot, for a program that is run as it is.
  std::uint64_t seed = 0;  ///< Seed of the tenant's arrivals.
  wait_mode wait = wait_mode::spin;
  int warm_up_queries = 1;
  std::map<std::string, std::string> settings;  ///< What cotenant_setting() returns.

  /// The lowest limit for each latency_kind, or 0.
  std::array<std::int64_t, latency_kinds> limits_ns{};

  int rank = 0;  ///< The worker's own, from the job's list of workers.

  [[nodiscard]] nanoseconds start_delay() const { return nanoseconds{start_delay_ns}; }

  /// An idle worker blocks, because it has no query to spin for.
  [[nodiscard]] wait_mode effective_wait() const { return rate == 0.0 ? wait_mode::block : wait; }
};

COTENANT_DECLARE_JSON(contract)

/// One worker's contract, from a job's keys `contracts` (one for each tenant) and `workers`.
ipc::contract contract_of(const json& job, std::size_t worker);

}  // namespace cotenant::ipc
