#include "launcher/supervision/trial_runner.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/job_text.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/supervision/reuse.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

bool trial_runner::can_serve(const model::scenario& scenario) const {
  return workers_ && slots_for(launcher_->job_for(scenario, 0), started_, asked_);
}

void trial_runner::note_asked_settings() {
  for (std::size_t worker = 0; worker < started_.workers.size(); ++worker) {
    const std::string& tenant =
        started_.scenario.tenants[static_cast<std::size_t>(started_.workers[worker].tenant)].name;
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

trial trial_runner::measure_or_throw(const trial_plan& plan) {
  const model::job job = launcher_->job_for(plan.scenario, plan.seed);
  const auto reused = workers_ ? slots_for(job, started_, asked_) : std::nullopt;
  if (!reused) {
    end_workers();
    started_ = job;
    workers_ = launcher_->start(job, worker_role::measure, plan.label);
  } else {
    workers_->head_log(plan.label);
    workers_->begin_round(next_round_text(started_, job));
  }
  trial measured = measure_window(*launcher_, job, *workers_, reused.value_or(all_slots(job)));
  measured.repeat = plan.repeat;
  if (reuse_of(job.scenario) == reuse_mode::none ||
      workers_->controls().current() != ipc::directive::run) {
    end_workers();
  } else {
    note_asked_settings();
  }
  return measured;
}

trial trial_runner::guarded(int repeat, const std::function<trial()>& attempt) {
  return again_after_suspension([&]() -> trial {
    try {
      return attempt();
    } catch (const std::runtime_error& error) {
      launcher_->discard(workers_);
      const auto* const failure = dynamic_cast<const trial_failure*>(&error);
      failure_lines_ =
          failure != nullptr ? failure->lines() : std::vector<std::string>{error.what()};
      return {.repeat = repeat, .error = error.what()};
    } catch (const suspended&) {
      launcher_->discard(workers_);
      throw;
    }
  });
}

trial trial_runner::measure(const trial_plan& plan) {
  return guarded(plan.repeat, [&] { return measure_or_throw(plan); });
}

void trial_runner::finish(trial& last) {
  last = guarded(last.repeat, [&] {
    end_workers();
    return last;
  });
}

trial measure_trial(worker_launcher& launcher, const model::scenario& scenario, int repeat) {
  trial_runner runner{launcher};
  trial measured = runner.measure({.scenario = scenario,
                                   .repeat = repeat,
                                   .seed = trial_seed(scenario.common.seed, repeat),
                                   .label = fmt::format("trial {}", repeat + 1)});
  runner.finish(measured);
  return measured;
}

}  // namespace cotenant::launcher
