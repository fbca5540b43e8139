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

/// Waits, after a worker has reported, for the next round that it serves. Then clears its counters
/// and returns its contract. Null once the run is over. `pause`, if given, is called instead of
/// sleeping.
std::optional<ipc::contract> await_next_round(const ipc::segment& segment, std::size_t worker,
                                              const std::function<void()>& pause = nullptr);

/// Whether a program must run one more query after the load has stopped, because another worker of
/// its tenant has begun one. Ranks that exchange data in every query would otherwise wait for ever.
/// It blocks until the answer is known.
bool peer_needs_query(const ipc::segment& segment, std::size_t worker,
                      const ipc::contract& contract, std::uint64_t begun);

}  // namespace cotenant::ipc
