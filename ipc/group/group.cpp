#include "ipc/group/group.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace cotenant::ipc {
namespace {

constexpr std::chrono::microseconds meeting_poll_interval{200};
constexpr std::chrono::seconds longest_wait_for_the_dead{1};

}  // namespace

group::group(const ipc::segment& segment, std::size_t worker, const ipc::contract& contract)
    : controls_(&segment.controls()),
      rank_(contract.rank),
      own_(segment.slot_of(worker)),
      leader_(segment.slot_of(worker - static_cast<std::size_t>(rank_))) {
  for (int rank = 0; rank < contract.procs; ++rank) {
    seats_.push_back(&segment.seat_of(worker - static_cast<std::size_t>(rank_) +
                                      static_cast<std::size_t>(rank)));
  }
  adopt(contract);
}

ipc::contract group::adopt(ipc::contract contract) {
  wait_ = contract.effective_wait();
  start_delay_ = contract.start_delay();
  contract.procs = 1;
  contract.rate = leads() ? contract.rate : std::nullopt;
  return contract;
}

void group::await_members() const {
  own_.enter(phase::connecting);
  seat_of(rank_).membership = membership::joined;
  while (std::ranges::any_of(
      seats_, [](const group_seat* each) { return each->membership == membership::absent; })) {
    throw_if_abandoned();
    beat();
    std::this_thread::sleep_for(meeting_poll_interval);
  }
}

void group::leave() const noexcept {
  seat_of(rank_).membership = membership::left;
  instant give_up = instant::max();
  while (now() < give_up && std::ranges::any_of(seats_, [](const group_seat* each) {
           return each->membership == membership::joined;
         })) {
    give_up = abandoned() ? std::min(give_up, now() + longest_wait_for_the_dead) : give_up;
    beat();
    std::this_thread::sleep_for(meeting_poll_interval);
  }
}

bool group::others_have_finished() const {
  const group_seat& own = seat_of(rank_);
  return std::ranges::all_of(seats_, [&](const group_seat* each) {
    return each == &own || each->queries_finished > own.queries_finished;
  });
}

std::optional<ipc::window> group::window() const {
  const auto published = controls_->published_window();
  return published ? std::optional{published->delayed_by(start_delay_)} : std::nullopt;
}

void group::pause() const {
  throw_if_abandoned();
  if (wait_ == wait_mode::block) {
    std::this_thread::sleep_for(std::chrono::microseconds{1});
  } else {
    std::this_thread::yield();  // the rank that it waits for may need this CPU
  }
}

void group::throw_if_abandoned() const {
  if (abandoned()) {
    throw trial_abandoned{};
  }
}

void group::give_way_to_a_death() const {
  for (const instant end = now() + longest_wait_for_the_dead; now() < end;) {
    throw_if_abandoned();
    std::this_thread::sleep_for(meeting_poll_interval);
  }
}

}  // namespace cotenant::ipc
