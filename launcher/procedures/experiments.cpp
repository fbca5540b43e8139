#include "launcher/procedures/experiments.hpp"

#include <set>

#include <fmt/format.h>

#include "analysis/report/report.hpp"
#include "launcher/procedures/sweep.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

// With two trials an interval is too wide to show anything but a vast effect.
constexpr int fewest_repeats = 3;

struct treatment {
  model::scenario scenario;
  experiment test;
};

/// Null if the remedy changes nothing, or this machine cannot run it.
std::optional<treatment> apply_remedy(worker_launcher& launcher, model::scenario scenario,
                                      const analysis::finding& suspect,
                                      const workloads::remedy& cure) {
  std::vector<std::string> flags;
  const bool changes_sharing =
      std::ranges::count(cure.changes, "sharing", &std::pair<std::string, std::string>::first) != 0;
  try {
    for (const auto& [name, value] : cure.changes) {
      const setting_spec& spec = workloads::setting_named(name);
      const setting_text before = spec.get(scenario.settings_of(suspect.tenant));
      for (std::size_t index = 0; index < scenario.tenants.size(); ++index) {
        if (index == suspect.tenant || changes_sharing) {
          model::settings settings = scenario.settings_of(index);
          spec.set(settings, {value});
          scenario.assign(index, settings);
        }
      }
      const model::settings after = scenario.settings_of(suspect.tenant);
      if (spec.get(after) != before) {
        flags.push_back(fmt::format("--{} {}", name, spec.display(after)));
      }
    }
    launcher.admit(scenario);
  } catch (const input_error&) {
    return std::nullopt;
  }
  if (flags.empty()) {
    return std::nullopt;
  }
  return treatment{.scenario = std::move(scenario),
                   .test = {.kind = std::string{name_of(suspect.kind)},
                            .tenant = suspect.tenant,
                            .change = joined(flags, " "),
                            .expected_ratio = cure.expected_ratio}};
}

std::vector<treatment> treatments_for(worker_launcher& launcher, const point& measured,
                                      const std::vector<analysis::finding>& suspects) {
  std::vector<treatment> all;
  for (const analysis::finding& suspect : suspects) {
    const auto planned_before = [&](const experiment& test) {
      return test.kind == name_of(suspect.kind) && test.tenant == suspect.tenant;
    };
    // At a rate that is kept up with, QPS cannot show a gain.
    if (std::ranges::any_of(measured.experiments, planned_before) ||
        measured.scenario.tenants[suspect.tenant].settings.paced()) {
      continue;
    }
    for (const workloads::remedy& cure : suspect.remedies) {
      if (auto treated = apply_remedy(launcher, workloads::as_run(measured), suspect, cure)) {
        all.push_back(std::move(*treated));
        break;
      }
    }
  }
  return all;
}

std::size_t add_arm(launcher::journal& journal, model::scenario scenario) {
  const int repeats = std::max(scenario.common.repeats, fewest_repeats);
  return journal.add_point(
      {.role = point_role::experiment, .scenario = std::move(scenario), .repeats = repeats});
}

}  // namespace

void explain_points(const run_context& context) {
  const results& so_far = context.results();
  // The report refers to the results, which adding points will move.
  std::vector<std::pair<std::size_t, std::vector<treatment>>> plans;
  const analysis::report report = analysis::analyse(so_far);
  plans.reserve(report.design.points.size());
  for (const std::size_t index : report.design.points) {
    plans.emplace_back(
        index, treatments_for(context.launcher, so_far.points[index], report.findings[index]));
  }

  std::set<std::size_t> arms;
  for (auto& [index, treatments] : plans) {
    for (treatment& each : treatments) {
      const auto& earlier = so_far.points[index].experiments;
      each.test.control = earlier.empty()
                              ? add_arm(context.journal, workloads::as_run(so_far.points[index]))
                              : earlier.front().control;
      each.test.treated = add_arm(context.journal, std::move(each.scenario));
      context.journal.add(experiment_record(index, each.test));
    }
    for (const experiment& test : so_far.points[index].experiments) {
      arms.insert({test.control, test.treated});
    }
  }
  measure_points(context, {arms.begin(), arms.end()});
}

}  // namespace cotenant::launcher
