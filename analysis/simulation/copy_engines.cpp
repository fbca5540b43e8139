#include "analysis/simulation/copy_engines.hpp"

namespace cotenant::analysis::simulation {

void copy_engines::submit(operation& copy) {
  events_->after(copy.gap_ns, [this, &copy] {
    direction& own = directions_.at(copy.plan->recorded.engine == engine::upload ? 0 : 1);
    own.queue.push_back(&copy);
    if (own.queue.size() == 1) {
      start_next(own);
    }
  });
}

void copy_engines::start_next(direction& own) {
  share_link();
  if (own.queue.empty()) {
    return;
  }
  operation& copy = *own.queue.front();
  copy.started_ns = events_->now_ns();
  own.time.after(copy.own_run_ns(), [this, &own] {
    const operation& ended = *own.queue.front();
    own.queue.pop_front();
    start_next(own);
    ended.done();
  });
}

/// What a worker's own opposite copies cost is in its recorded times already.
void copy_engines::share_link() {
  auto& [up, down] = directions_;
  const bool is_shared = !up.queue.empty() && !down.queue.empty() &&
                         up.queue.front()->worker != down.queue.front()->worker;
  const double speed = is_shared ? duplex_speed_ : 1;
  for (direction& each : directions_) {
    each.time.set_speed(each.queue.empty() ? 0 : speed);
  }
}

}  // namespace cotenant::analysis::simulation
