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
                       const launch_plan& plan)
    : workers_(&workers), slots_(std::move(slots)) {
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

  const scenario_settings& common = plan.common();
  const ipc::instant warm_up_begins = ipc::now();
  const ipc::instant opens = warm_up_begins + std::max<nanoseconds>(common.warmup, least_notice);
  earliest_close_ = opens + common.duration;
  window_ = {.opens = opens,
             .closes = holding_slots_.empty() ? earliest_close_ : ipc::window::open_end,
             .warm_up_begins = warm_up_begins};
  workers.controls().publish(window_);
  if (ipc::now() >= opens) {
    throw trial_failure("the launcher was held up past the opening of the window; raise --warmup");
  }
  // The limit is a multiple of the first queries' time, so that slow queries do not count as
  // starved.
  starvation_limit_ =
      std::min(std::max<nanoseconds>(least_starvation, 4 * (warm_up_begins - released)),
               workers.hang_timeout() / 2);
}

void window_run::await(ipc::instant time) {
  if (window_.is_open_ended() && workers_->await(ipc::phase::measured, holding_slots_, time)) {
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
