#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/measure_and_report.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

/// The start has the first of each setting's values.
options narrowed_to_start(options given) {
  const choice_list all = given.choices;
  for (setting_choice each : all) {
    each.values.resize(1);
    given.choices.set(std::move(each));
  }
  // The ring runs on nothing else, so the default would only be refused.
  if (const setting_choice* submit = given.choices.find("submit");
      submit != nullptr && canonical_name(submit->values.front().front()) == "ring" &&
      given.choices.find("memory") == nullptr) {
    given.choices.set(fixed_choice("memory", "mapped"));
  }
  // A list that does not act at the start may act elsewhere in the search.
  settings start = default_settings();
  for (const setting_choice& each : given.choices) {
    each.spec->set(start, each.values.front());
  }
  for (const setting_choice& each : all) {
    if (each.values.size() > 1 && !each.spec->applies(start)) {
      given.choices.erase(each.spec->name);
    }
  }
  return given;
}

void check_aim(const settings& start) {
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

int tune_command(const options& given) {
  const instant began = now();
  check_outputs(given);
  auto machine = std::make_unique<rig>();
  results planned = plan_command(*machine, narrowed_to_start(given));
  const settings start = planned.points.front().whole.common();
  check_aim(start);
  const search_space space{start, given.choices};
  time_budget budget{given.budget, began, start, given.choices};
  planned.points.clear();
  return measure_and_report(std::move(machine), planned, given, [&](rig& here, journal& record) {
    tune(here, record, space, budget, !given.no_probe, given.quiet);
    return true;
  });
}

}  // namespace cotenant
