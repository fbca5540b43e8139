#pragma once

// One start of a worker can serve several windows. Each is a round:
//
//     launcher   writes the contracts, begin_round ... publish ... stop_round   reads the reports
//     worker             reads its contract, first query, load ...      stops, reports, waits

#include <cstdint>
#include <functional>
#include <optional>

#include "ipc/contract.hpp"
#include "ipc/segment.hpp"

namespace cotenant::ipc {

/// After a worker has reported: waits, through any rounds that it sits out, for one that it is to
/// serve, clears its counters and returns its contract. Null once the run is over. `pause`
/// replaces its sleeping.
std::optional<ipc::contract> await_next_round(const ipc::segment& segment, std::size_t worker,
                                              const std::function<void()>& pause = nullptr);

/// Once the load has stopped: whether a program's worker has to run one more query, because another
/// of its tenant is inside a later one. Ranks that exchange data in every query would otherwise
/// wait for each other for ever. It waits until that is known.
bool peer_needs_query(const ipc::segment& segment, std::size_t worker,
                      const ipc::contract& contract, std::uint64_t begun);

}  // namespace cotenant::ipc
