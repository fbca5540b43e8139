#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/measure_and_report.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// The start has the first of each setting's values.
launcher::options narrowed_to_start(launcher::options options) {
  const choice_list all = options.choices;
  for (setting_choice each : all) {
    each.values.resize(1);
    options.choices.set(std::move(each));
  }
  const model::settings first = options.choices.first_values();
  for (const auto& [name, value] : workloads::workload_of(first).tuning()->needed_by(first)) {
    if (options.choices.find(name) == nullptr) {
      options.choices.set(fixed_choice(name, value));
    }
  }
  // A list that does not act at the start may act elsewhere in the search.
  const model::settings start = options.choices.first_values();
  for (const setting_choice& each : all) {
    if (each.values.size() > 1 && !each.spec->applies(start)) {
      options.choices.erase(each.spec->name);
    }
  }
  return options;
}

void check_aim(const model::settings& start) {
  if (start.rate.rule == rate_rule::most) {
    throw input_error(
        "rate: tune does not search for max; without a rate it seeks the most QPS within slo-p99, "
        "and at a fixed rate the lowest p99");
  }
  if (start.target_ci_percent) {
    throw input_error(
        "target-ci: a pilot has no limit in time, and tune has; give --repeats instead");
  }
}

}  // namespace

int tune_command(const launcher::options& options) {
  const ipc::instant began = ipc::now();
  check_outputs(options);
  auto launcher = std::make_unique<worker_launcher>();
  results planned = plan_command(*launcher, narrowed_to_start(options));
  const model::settings start = planned.points.front().scenario.settings_of(0);
  check_aim(start);
  const search_space space{start, options.choices};
  time_budget budget{options.budget, began, start, options.choices};
  planned.points.clear();
  return measure_and_report(std::move(launcher), planned, options,
                            [&](worker_launcher& here, launcher::journal& journal) {
                              tune(here, journal, space, budget, !options.no_probe, options.quiet);
                              return true;
                            });
}

}  // namespace cotenant::launcher
