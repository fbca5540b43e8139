#include "launcher/procedures/trial_runner.hpp"

#include <ranges>
#include <stdexcept>

#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/planning/placement.hpp"
#include "launcher/supervision/window_run.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

/// Whether the workers of two scenarios can be alive together, under one MPS daemon or none.
bool same_sharing(const model::scenario& one, const model::scenario& other) {
  return one.common.sharing == other.common.sharing &&
         private_mps_devices(one) == private_mps_devices(other);
}

/// Empty unless the failure is that of a program which noticed its mask's green context.
std::string mask_account_of(const model::scenario& scenario, std::string_view failure) {
  const bool is_masked =
      std::ranges::any_of(scenario.tenants, &tenant_settings::masked, &tenant::settings);
  return is_masked && failure.find("non-primary CUDA context") != std::string_view::npos
             ? ". A mask replaces CUDA's primary context, and Numba works in no other; use "
               "--mps-percent instead, with --sharing mps"
             : "";
}

/// Whether observers can hold a scenario's workers while those of `next` run.
bool can_be_held(const model::scenario& later, const model::scenario& next) {
  return same_sharing(later, next) && !later.tenant_seeking_rate() &&
         std::ranges::all_of(later.all_settings(), [](const model::settings& each) {
           return is_observed(each) && each.start == start_order::together &&
                  !workloads::traits_of(each).unmodified;
         });
}

}  // namespace

trial_runner::~trial_runner() {
  workers_.reset();
  drop_held_workers();
}

launch_plan trial_runner::plan_of(const trial_request& request) const {
  return launcher_->planner().plan(launcher_->planner().place(request.scenario, request.seed));
}

bool trial_runner::has_workers() const {
  return workers_ && reuse_of(started_.job.scenario) != reuse_mode::none;
}

trial_runner::slot_list trial_runner::waiting_slots(const model::job& job, reuse_mode least) const {
  return workers_ ? slots_for(job, started_.job, asked_, least) : std::nullopt;
}

bool trial_runner::can_serve(const model::scenario& scenario) const {
  return waiting_slots(launcher_->planner().place(scenario), reuse_mode::none).has_value();
}

bool trial_runner::can_observe(const model::scenario& scenario) const {
  return waiting_slots(launcher_->planner().place(scenario), reuse_mode::windows).has_value();
}

bool trial_runner::has_started_ahead(const model::scenario& scenario) const {
  return is_holding_workers() && workloads::identity_of(ahead_.back().plan.job.scenario) ==
                                     workloads::identity_of(scenario);
}

void trial_runner::start_ahead(const std::vector<trial_request>& later, const trial_request& next) {
  if (later.empty() || !may_start_ahead_ || is_holding_workers() || workers_) {
    return;
  }
  least_free_memory_ = available_memory().value_or(0) / 2;
  // Workers that fail here are started again in their turn, and that failure is reported.
  guarded(next.repeat, [&] {
    for (const trial_request& each : later | std::views::reverse) {
      if (can_be_held(each.scenario, next.scenario)) {
        const launch_plan plan = plan_of(each);
        ahead_.push_back(
            {plan, launcher_->start(plan, each.label + ", loading ahead", /*held=*/true)});
      }
    }
    return trial{};
  });
}

bool trial_runner::is_held(const launch_plan& plan) const {
  return is_holding_workers() && ahead_.back().plan.job_text == plan.job_text;
}

void trial_runner::start_workers(const launch_plan& plan, const std::string& label) {
  end_workers();
  started_ = plan;
  if (is_holding_workers() && !same_sharing(ahead_.back().plan.job.scenario, plan.job.scenario)) {
    drop_held_workers();
  }
  if (!is_holding_workers()) {
    workers_ = launcher_->start(plan, label);
    return;
  }
  try {
    if (is_held(plan)) {
      workers_ = std::move(ahead_.back().workers);
      ahead_.pop_back();
      workers_->head_log(label);
      workers_->release();
    } else {
      workers_ = launcher_->start(plan, label);
      for (const held_start& each : ahead_) {
        each.workers->await_hold(least_free_memory_);  // or they would take CPUs from the window
      }
    }
    workers_->await(ipc::phase::ready);
  } catch (const trial_failure&) {
    // The copies may have met over a port, a file or the memory. Held workers may also touch the
    // device as they end. So this trial starts again, by itself.
    may_start_ahead_ = false;
    discard_workers();
    workers_ = launcher_->start(plan, label);
  }
}

void trial_runner::begin_round(const launch_plan& plan, const std::string& label) {
  workers_->head_log(label);
  workers_->begin_round(next_round_text(started_, plan));
}

void trial_runner::drop_held_workers() {
  while (is_holding_workers()) {
    ahead_.pop_back();
  }
}

void trial_runner::discard_workers() {
  workers_.reset();
  drop_held_workers();
  launcher_->discard(workers_);
}

void trial_runner::note_asked_settings() {
  for (std::size_t worker = 0; worker < started_.workers.size(); ++worker) {
    const std::string& tenant = started_.tenant_of(worker).name;
    workers_->read_report(worker, [&](const json& report) {
      asked_[tenant].merge(report.value("asked", std::set<std::string>{}));
    });
  }
}

void trial_runner::end_workers() {
  if (workers_) {
    dismiss(*workers_);
  }
  workers_.reset();
  asked_.clear();
}

trial trial_runner::measure(const trial_request& request) {
  return guarded(request.repeat, [&] {
    const launch_plan plan = plan_of(request);
    const auto reused = waiting_slots(plan.job, reuse_mode::none);
    std::optional<double> loading_s;
    if (reused) {
      begin_round(plan, request.label);
    } else {
      const ipc::instant began = ipc::now();
      const bool has_loaded_ahead = is_held(plan);
      start_workers(plan, request.label);
      workers_->await(ipc::phase::ready);
      loading_s = has_loaded_ahead ? std::nullopt : std::optional{to_seconds(ipc::now() - began)};
    }
    trial measured = measure_window(*launcher_, plan, started_, *workers_,
                                    reused.value_or(all_slots(plan)), request.terms);
    measured.repeat = request.repeat;
    measured.loading_s = loading_s;
    // A server may go on with the requests that timed out, and the next window would wait for them.
    const bool leaves_a_backlog = std::ranges::any_of(
        measured.workers,
        [](const worker_result& each) { return each.errors && each.errors->timed_out > 0; });
    if (leaves_a_backlog || workers_->controls().current() != ipc::directive::run) {
      end_workers();
    } else {
      note_asked_settings();
    }
    return measured;
  });
}

observed_window trial_runner::observe(const trial_request& request) {
  observed_window seen;
  const trial outcome = guarded(request.repeat, [&] {
    const launch_plan plan = plan_of(request);
    const auto reused = waiting_slots(plan.job, reuse_mode::windows);
    if (!reused) {
      start_workers(plan, request.label);
      workers_->await(ipc::phase::ready);
    }
    seen = observe_window(plan, *workers_, reused.value_or(all_slots(plan)), [&] {
      if (reused) {
        begin_round(plan, request.label);
      }
    });
    if (workers_->controls().current() != ipc::directive::run) {
      end_workers();
    }
    return trial{};
  });
  if (outcome.error) {
    return {.tenants = {request.scenario.tenants.size(),
                        {.problem = "the observed window failed: " + *outcome.error}}};
  }
  return seen;
}

trial trial_runner::guarded(int repeat, const std::function<trial()>& attempt) {
  return again_after_suspension([&]() -> trial {
    try {
      return attempt();
    } catch (const std::runtime_error& error) {
      const std::string account = mask_account_of(started_.job.scenario, error.what()) +
                                  launcher_->mps_account_of(started_.job.scenario, error.what());
      discard_workers();
      const auto* const failure = dynamic_cast<const trial_failure*>(&error);
      auto lines = failure != nullptr ? failure->lines() : std::vector<std::string>{error.what()};
      const trial_failure explained{lines.front() + account, {lines.begin() + 1, lines.end()}};
      failure_lines_ = explained.lines();
      return {.repeat = repeat, .error = explained.what()};
    } catch (const suspended&) {
      discard_workers();
      throw;
    }
  });
}

trial trial_runner::finish(const trial& last) {
  return guarded(last.repeat, [&] {
    end_workers();
    return last;
  });
}

}  // namespace cotenant::launcher
