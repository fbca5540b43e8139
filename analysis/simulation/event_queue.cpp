#include "analysis/simulation/event_queue.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::analysis::simulation {

clock::clock(event_queue& events, double speed) : events_(&events) { set_speed(speed); }

std::size_t clock::schedule(double delay_ns) {
  if (free_actions_.empty()) {
    free_actions_.push_back(actions_.size());
    actions_.emplace_back();
  }
  const std::size_t action = free_actions_.back();
  free_actions_.pop_back();
  const double due_ns = now_ns_ + delay_ns;
  std::size_t place = agenda_.size();
  agenda_.emplace_back();
  for (; place > 0 && agenda_[place - 1].due_ns <= due_ns; --place) {
    agenda_[place] = agenda_[place - 1];
  }
  agenda_[place] = {due_ns, action};
  ++events_->scheduled_;
  return action;
}

void clock::set_speed(double speed) {
  if (speed_ == 0 && speed > 0) {
    events_->running_.push_back(this);
  } else if (speed_ > 0 && speed == 0) {
    std::erase(events_->running_, this);
  }
  speed_ = speed;
  slowness_ = speed > 0 ? 1 / speed : 0;
}

bool event_queue::step() {
  clock* next = nullptr;
  double wait_ns = HUGE_VAL;
  for (clock* const each : running_) {
    if (each->agenda_.empty()) {
      continue;
    }
    if (const double own_ns = (each->agenda_.back().due_ns - each->now_ns_) * each->slowness_;
        own_ns < wait_ns) {
      next = each;
      wait_ns = own_ns;
    }
  }
  if (next == nullptr) {
    return false;
  }
  for (clock* const each : running_) {
    each->now_ns_ += std::max(wait_ns, 0.0) * each->speed_;
  }
  const std::size_t place = next->agenda_.back().action;
  next->agenda_.pop_back();
  next->free_actions_.push_back(place);
  if (const std::optional<event> action = std::move(next->actions_[place])) {
    (*action)();
  }
  return true;
}

}  // namespace cotenant::analysis::simulation
