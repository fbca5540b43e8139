#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <type_traits>
#include <vector>

#include "ipc/contract.hpp"
#include "ipc/group/group_seat.hpp"
#include "ipc/segment.hpp"

namespace cotenant::ipc {

/// One rank's view of the workers that complete each query together.
///
/// Rank 0 leads: it has the schedule of arrivals, and it alone counts. The others begin every query
/// that it has begun and no other, so all agree on the last one.
///
///     leader     begin_query ... own part ... others_have_finished ... count       end_round
///     follower        query_is_due ... own part ... finish_query      round_has_ended
///
/// No wait holds a lock. Each throws trial_abandoned if the trial is abandoned.
class group {
 public:
  group(const ipc::segment& segment, std::size_t worker, const ipc::contract& contract);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(seats_.size()); }
  [[nodiscard]] bool leads() const { return rank_ == 0; }
  [[nodiscard]] group_seat& seat_of(int rank) const {
    return *seats_[static_cast<std::size_t>(rank)];
  }

  /// A barrier at which each rank offers one value. Returns those of all ranks, in order.
  template <class Offer>
  [[nodiscard]] std::vector<Offer> join(const Offer& own) const {
    static_assert(std::is_trivially_copyable_v<Offer> && sizeof own <= sizeof(group_seat::offer));
    std::memcpy(seat_of(rank_).offer.data(), &own, sizeof own);
    await_members();
    std::vector<Offer> all(seats_.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
      std::memcpy(&all[index], seats_[index]->offer.data(), sizeof own);
    }
    return all;
  }

  /// Says that this rank no longer uses what the others offered, and waits until they have said so
  /// too. In an abandoned trial it waits only a second, because a peer may be dead.
  void leave() const noexcept;

  /// Takes the way of waiting, and the delay, from the contract of a new window. Returns the
  /// contract for this rank's meter, in which the leader has all the arrivals and the others none.
  ipc::contract adopt(ipc::contract contract);

  void begin_query() const { ++seat_of(0).queries_begun; }
  [[nodiscard]] bool query_is_due(std::size_t own_in_flight) const {
    return seat_of(0).queries_begun > seat_of(rank_).queries_finished + own_in_flight;
  }
  /// Queries finish in the order in which they began.
  void finish_query() const { ++seat_of(rank_).queries_finished; }
  /// Whether the other ranks have finished this rank's oldest query in flight.
  [[nodiscard]] bool others_have_finished() const;

  /// Every rank calls this once a round, with nothing in flight. Followers call it after the
  /// leader.
  void end_round() const { ++seat_of(rank_).rounds_ended; }
  [[nodiscard]] bool round_has_ended() const {
    return seat_of(0).rounds_ended > seat_of(rank_).rounds_ended;
  }
  [[nodiscard]] phase leaders_phase() const { return leader_.reached(); }

  /// The window as this tenant has it. Null until it is published.
  [[nodiscard]] std::optional<ipc::window> window() const;

  /// Shows that this rank is not the one that hangs.
  void beat() const { own_.beat(); }

  /// Pauses between two polls.
  void pause() const;

  [[nodiscard]] bool abandoned() const { return controls_->current() == directive::abandon; }
  void abandon() const { controls_->advance(directive::abandon); }
  void throw_if_abandoned() const;

  /// Waits a second after a failure that a peer's death may have caused. The launcher can then
  /// notice the death first, and name the right rank.
  void give_way_to_a_death() const;

 private:
  void await_members() const;

  control* controls_;
  int rank_;
  slot own_;
  slot leader_;
  std::vector<group_seat*> seats_;
  wait_mode wait_{};
  nanoseconds start_delay_{};
};

}  // namespace cotenant::ipc
