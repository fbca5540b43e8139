#include "ipc/rounds.hpp"

#include <algorithm>
#include <thread>

#include "model/support/json.hpp"

namespace cotenant::ipc {

std::optional<ipc::contract> await_next_round(const ipc::segment& segment, std::size_t worker,
                                              const std::function<void()>& pause) {
  const control& controls = segment.controls();
  const ipc::slot slot = segment.slot_of(worker);
  while (controls.current() == directive::run) {
    const std::uint32_t round = controls.round();
    if (round == slot.state().round) {
      pause ? pause() : controls.await_round(round);
      segment.watch_creator();
      continue;
    }
    ipc::contract contract = contract_of(parse_json(segment.job_text()), worker);
    const bool serves = contract.rank < contract.procs;
    if (serves) {
      new (&slot.counters()) tally;
      slot.note("");
      slot.enter(phase::ready);
    }
    slot.state().round = round;
    if (serves) {
      return contract;
    }
  }
  return std::nullopt;
}

bool peer_needs_query(const ipc::segment& segment, std::size_t worker,
                      const ipc::contract& contract, std::uint64_t begun) {
  using namespace std::chrono_literals;
  const std::size_t first = worker - static_cast<std::size_t>(contract.rank);
  // In an abandoned trial the peer may be dead.
  for (const instant began = now();
       segment.controls().current() != directive::abandon || now() < began + 1s;
       std::this_thread::sleep_for(500us)) {
    std::uint64_t latest = 0;
    for (std::size_t peer = first; peer < first + static_cast<std::size_t>(contract.procs);
         ++peer) {
      const ipc::slot slot = segment.slot_of(peer);
      latest = std::max(latest, slot.failure() ? 0 : slot.state().begun.load());
    }
    if (latest == 0 || latest > begun) {
      return latest > begun;
    }
    segment.slot_of(worker).beat();
    segment.watch_creator();
  }
  return false;
}

}  // namespace cotenant::ipc
