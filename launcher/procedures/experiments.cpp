#include "launcher/procedures/experiments.hpp"

#include <set>

#include <fmt/format.h>

#include "analysis/report/report.hpp"
#include "launcher/procedures/sweep.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

// With two trials an interval is too wide to show anything but a vast effect.
constexpr int fewest_repeats = 3;

struct treatment {
  scenario whole;
  experiment test;
};

/// Null if the remedy changes nothing, or this machine cannot run it.
std::optional<treatment> apply_remedy(rig& machine, scenario whole, const finding& suspect,
                                      const remedy& cure) {
  std::vector<std::string> flags;
  const bool changes_sharing =
      std::ranges::count(cure.changes, "sharing", &std::pair<std::string, std::string>::first) != 0;
  try {
    for (const auto& [name, value] : cure.changes) {
      const setting_spec& spec = setting_named(name);
      const setting_text before = spec.get(whole.tenants[suspect.tenant].values);
      for (std::size_t index = 0; index < whole.tenants.size(); ++index) {
        if (index == suspect.tenant || changes_sharing) {
          spec.set(whole.tenants[index].values, {value});
        }
      }
      const settings& after = whole.tenants[suspect.tenant].values;
      if (spec.get(after) != before) {
        flags.push_back(fmt::format("--{} {}", name, spec.display(after)));
      }
    }
    machine.admit(whole);
  } catch (const input_error&) {
    return std::nullopt;
  }
  if (flags.empty()) {
    return std::nullopt;
  }
  return treatment{.whole = std::move(whole),
                   .test = {.kind = std::string{name_of(suspect.kind)},
                            .tenant = suspect.tenant,
                            .change = joined(flags, " "),
                            .expected_ratio = cure.expected_ratio}};
}

std::vector<treatment> treatments_for(rig& machine, const point& measured,
                                      const std::vector<finding>& suspects) {
  std::vector<treatment> all;
  for (const finding& suspect : suspects) {
    const auto planned_before = [&](const experiment& test) {
      return test.kind == name_of(suspect.kind) && test.tenant == suspect.tenant;
    };
    // At a rate that is kept up with, QPS cannot show a gain.
    if (std::ranges::any_of(measured.experiments, planned_before) ||
        measured.whole.tenants[suspect.tenant].values.paced()) {
      continue;
    }
    for (const remedy& cure : suspect.remedies) {
      if (auto treated = apply_remedy(machine, measured.as_run(), suspect, cure)) {
        all.push_back(std::move(*treated));
        break;
      }
    }
  }
  return all;
}

std::size_t add_arm(journal& record, scenario whole) {
  const std::size_t index = record.contents().points.size();
  const int repeats = std::max(whole.common().repeats, fewest_repeats);
  record.add(point_record(
      index, {.role = point_role::experiment, .whole = std::move(whole), .repeats = repeats}));
  return index;
}

}  // namespace

void explain_points(rig& machine, journal& record, bool quiet) {
  const results& so_far = record.contents();
  // The report refers to the results, which adding points will move.
  std::vector<std::pair<std::size_t, std::vector<treatment>>> plans;
  const report analysed = analyse(so_far);
  plans.reserve(analysed.shape.points.size());
  for (const std::size_t index : analysed.shape.points) {
    plans.emplace_back(index,
                       treatments_for(machine, so_far.points[index], analysed.findings[index]));
  }

  std::set<std::size_t> arms;
  for (auto& [index, treatments] : plans) {
    for (treatment& each : treatments) {
      const auto& earlier = so_far.points[index].experiments;
      each.test.control = earlier.empty() ? add_arm(record, so_far.points[index].as_run())
                                          : earlier.front().control;
      each.test.treated = add_arm(record, std::move(each.whole));
      record.add(experiment_record(index, each.test));
    }
    for (const experiment& test : so_far.points[index].experiments) {
      arms.insert({test.control, test.treated});
    }
  }
  measure_points(machine, record, {arms.begin(), arms.end()}, quiet);
}

}  // namespace cotenant
