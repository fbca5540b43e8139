#include "ipc/meter.hpp"

#include <ctime>

namespace cotenant {

meter::cpu_sample meter::sample_cpu() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return {.at = now(), .used = std::chrono::seconds{used.tv_sec} + nanoseconds{used.tv_nsec}};
}

void meter::enter(phase next) {
  phase_ = next;
  own_.enter(next);
}

bool meter::await_start() {
  enter(phase::ready);
  if (controls_->await_change(directive::prepare) != directive::run) {
    return false;
  }
  enter(phase::first_query);
  return true;
}

void meter::count(const query_times& query) {
  own_.beat();
  if (phase_ == phase::first_query) {
    enter(phase::running);
  }
  const auto counted = controls_->published_window();
  if (phase_ != phase::running || !counted || query.completed < counted->opens) {
    return;
  }

  tally& counters = own_.counters();
  counters.count(query, *counted);
  if (!cpu_at_opening_) {
    cpu_at_opening_ = sample_cpu();
  }
  if (query.started >= counted->closes) {
    const cpu_sample last = sample_cpu();
    counters.cpu_time = last.used - cpu_at_opening_->used;
    counters.cpu_span = last.at - cpu_at_opening_->at;
    enter(phase::measured);
  }
}

}  // namespace cotenant
