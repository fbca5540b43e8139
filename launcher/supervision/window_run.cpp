#include "launcher/supervision/window_run.hpp"

#include <numeric>

#include "launcher/endings.hpp"

namespace cotenant::launcher {

namespace {

// An edge of the window is published at least this long before it comes, so that no query is
// missed.
constexpr std::chrono::milliseconds least_notice{10};

// An overloaded worker has up to 2 s to give up its backlog, which is not starvation.
constexpr std::chrono::seconds least_starvation{3};

}  // namespace

window_run::window_run(worker_processes& workers, std::vector<std::size_t> slots,
                       const launch_plan& plan, analysis::window_terms terms)
    : workers_(&workers),
      rule_(plan.job.scenario, std::move(terms), plan.job.seed),
      duration_(plan.common().duration),
      slots_(std::move(slots)) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (plan.tenant_of(index).holds_window_open) {
      holding_slots_.push_back(slots_[index]);
    }
    if (plan.tenant_of(index).unmodified) {
      driven_slots_.push_back(slots_[index]);
    }
  }
  workers.await(ipc::phase::ready);
  const ipc::instant released = ipc::now();
  workers.controls().advance(ipc::directive::run);
  workers.await(ipc::phase::running);

  window_.warm_up_begins = ipc::now();
  publish_edges();
  if (ipc::now() >= window_.opens) {
    throw trial_failure("the launcher was held up past the opening of the window; raise --warmup");
  }
  // The limit is a multiple of the first queries' time, so that slow queries do not count as
  // starved.
  starvation_limit_ =
      std::min(std::max<nanoseconds>(least_starvation, 4 * (window_.warm_up_begins - released)),
               workers.hang_timeout() / 2);
}

void window_run::publish_edges() {
  const auto at = [&](double seconds) { return window_.warm_up_begins + from_seconds(seconds); };
  window_.opens = at(rule_.opens_s());
  earliest_close_ = window_.opens + duration_;
  window_.closes = ipc::window::open_end;
  if (const auto closes_s = rule_.closes_s(); closes_s && holding_slots_.empty()) {
    window_.closes = duration_.grows ? at(*closes_s) : earliest_close_;
  }
  workers_->controls().publish(window_);
}

void window_run::take_reading() {
  const auto elapsed_s = [&] { return to_seconds(ipc::now() - window_.warm_up_begins); };
  std::vector<worker_reading> readings;
  readings.reserve(slots_.size());
  for (const std::size_t slot : slots_) {
    readings.push_back(workers_->counters_of(slot).glimpse());
  }
  // A look at the verdicts takes time, so the edges are placed only after it.
  rule_.read(elapsed_s(), readings, [&] { return elapsed_s() + (2 * to_seconds(least_notice)); });
  publish_edges();
}

void window_run::await(ipc::instant time) {
  while (rule_.next_reading_s() <
         to_seconds(std::min(time, window_.closes) - window_.warm_up_begins)) {
    workers_->await(window_.warm_up_begins + from_seconds(rule_.next_reading_s()));
    if (ipc::now() >= window_.closes) {
      return;
    }
    take_reading();
  }
  if (!holding_slots_.empty() && window_.is_open_ended() &&
      workers_->await(ipc::phase::measured, holding_slots_, time)) {
    window_.closes = std::max(earliest_close_, ipc::now() + least_notice);
    workers_->controls().publish(window_);
  }
  workers_->await(std::min(time, window_.closes));
}

void window_run::close(const std::function<void()>& before_exits) {
  await(ipc::window::open_end);
  workers_->await(ipc::phase::measured, driven_slots_);
  // A starved worker finishes only once the others stop, so it is not waited for without end.
  workers_->await_stragglers(ipc::phase::measured, slots_, starvation_limit_);
  workers_->controls().stop_round();
  workers_->await(ipc::phase::done);
  if (before_exits) {
    before_exits();
  }
}

std::vector<std::size_t> all_slots(const launch_plan& plan) {
  std::vector<std::size_t> slots(plan.workers.size());
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

void dismiss(worker_processes& workers) {
  workers.controls().advance(ipc::directive::finish);
  workers.await_exit();
}

}  // namespace cotenant::launcher
