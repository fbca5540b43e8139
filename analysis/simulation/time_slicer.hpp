#pragma once

#include <deque>

#include "analysis/simulation/card.hpp"
#include "analysis/simulation/event_queue.hpp"

namespace cotenant::analysis::simulation {

/// Gives the GPU to one context at a time, in turn, by letting only that context's clock run. A
/// context keeps the GPU until it has no kernel left or its time slice ends.
///
///     a   |==== slice ====|                     |==|
///     b                    switch|== done|switch
class time_slicer final : public immovable {
 public:
  time_slicer(event_queue& events, const card& constants) : events_(&events), card_(constants) {}

  /// The context has a kernel, after having none.
  void request(clock& context);
  /// The context that has the GPU has no kernel left.
  void release();

  [[nodiscard]] bool has_switched() const { return has_switched_; }

 private:
  void pass_on();
  void begin_slice();

  event_queue* events_;
  card card_;
  std::deque<clock*> queue_;  ///< The first has the GPU, or is being switched in.
  const clock* loaded_ = nullptr;
  std::uint64_t turn_ = 0;
  bool has_switched_ = false;
};

}  // namespace cotenant::analysis::simulation
