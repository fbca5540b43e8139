#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "model/support/immovable.hpp"

namespace cotenant::analysis::simulation {

using event = std::function<void()>;

class event_queue;

/// Time as one part of the machine has it. A process's clock on the GPU stands still outside its
/// time slices, and the CPUs' clock runs slow while threads outnumber them. An event is due at a
/// time of its clock, so none has to move when a speed changes.
class clock final : public immovable {
 public:
  explicit clock(event_queue& events, double speed = 1);

  [[nodiscard]] double now_ns() const { return now_ns_; }
  template <std::invocable Action>
  void after(double delay_ns, Action action) {
    actions_[schedule(delay_ns)].emplace(std::move(action));
  }
  /// 1 is real time, and 0 a standstill.
  void set_speed(double speed);

 private:
  friend class event_queue;

  struct entry {
    double due_ns = 0;
    std::size_t action = 0;
  };

  /// Returns the place for the event's action. Events that are due together keep their order.
  std::size_t schedule(double delay_ns);

  event_queue* events_;
  double speed_ = 0;
  double slowness_ = 0;  ///< The inverse, which spares a division for each event.
  double now_ns_ = 0;
  std::vector<entry> agenda_;  ///< The next is last. Most events are due soon, and so move few.
  std::vector<std::optional<event>> actions_;  ///< Made in place, which is faster than assigning.
  std::vector<std::size_t> free_actions_;
};

/// The events of all clocks, in the order of real time.
class event_queue final : public immovable {
 public:
  [[nodiscard]] double now_ns() const { return real_.now_ns(); }
  void after(double delay_ns, event action) { real_.after(delay_ns, std::move(action)); }

  /// Advances every clock to the next event, and lets it happen. False if none is left.
  bool step();
  [[nodiscard]] std::uint64_t event_count() const { return scheduled_; }

 private:
  friend class clock;

  std::uint64_t scheduled_ = 0;
  std::vector<clock*> running_;
  clock real_{*this};
};

}  // namespace cotenant::analysis::simulation
