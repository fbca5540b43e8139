#include "analysis/simulation/time_slicer.hpp"

namespace cotenant::analysis::simulation {

void time_slicer::request(clock& context) {
  queue_.push_back(&context);
  if (queue_.size() == 1) {
    pass_on();
  }
}

void time_slicer::release() {
  queue_.front()->set_speed(0);
  queue_.pop_front();
  ++turn_;
  if (!queue_.empty()) {
    pass_on();
  }
}

void time_slicer::pass_on() {
  // A context that has run out of kernels leaves no state of theirs to save.
  constexpr double without_saving = 0.9;
  const bool was_preempted = queue_.back() == loaded_;
  const bool switches = loaded_ != nullptr && loaded_ != queue_.front();
  loaded_ = queue_.front();
  if (switches) {
    has_switched_ = true;
    events_->after(card_.switch_ns * (was_preempted ? 1 : without_saving),
                   [this] { begin_slice(); });
  } else {
    begin_slice();
  }
}

void time_slicer::begin_slice() {
  queue_.front()->set_speed(1);
  events_->after(card_.slice_ns, [this, turn = turn_] {
    if (turn == turn_) {
      queue_.push_back(queue_.front());
      release();
    }
  });
}

}  // namespace cotenant::analysis::simulation
