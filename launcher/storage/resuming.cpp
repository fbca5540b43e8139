#include <algorithm>

#include "analysis/runs/joining/run_identity.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/storage/journal.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

bool same_point(const point& one, const point& other) {
  return one.role == other.role && one.case_name == other.case_name &&
         workloads::identity_of(one.scenario) == workloads::identity_of(other.scenario) &&
         one.scenario.common.seed == other.scenario.common.seed;
}

/// Whether a point that `--explain`, `tune` or `profile` added runs only programs of the plan. It
/// may run them with other settings, or leave some out.
bool runs_the_same_programs(const point& added, const results& planned) {
  const auto same_program = [](const model::settings& one, const model::settings& other) {
    return std::ranges::all_of(workloads::setting_table(), [&](const setting_spec& spec) {
      return !spec.decides_what_runs || spec.get(one) == spec.get(other);
    });
  };
  return std::ranges::any_of(planned.points, [&](const point& each) {
    return std::ranges::all_of(added.scenario.tenants, [&](const tenant& own) {
      const auto original = each.scenario.tenant_named(own.name);
      return original && same_program(each.scenario.settings_of(*original),
                                      {added.scenario.common, own.settings});
    });
  });
}

/// Whether a file holds this search. Windows are not compared, because the budget may change.
bool holds_the_search(const results& stored, const results& planned) {
  const auto start_of = [](const results& each) {
    return workloads::identity_without_window(each.points.front().scenario) +
           std::to_string(each.points.front().scenario.common.seed);
  };
  return stored.runs.front().goal == planned.runs.front().goal &&
         stored.runs.front().axes == planned.runs.front().axes &&
         (stored.points.empty() || start_of(stored) == start_of(planned)) &&
         std::ranges::all_of(stored.points, [&](const point& each) {
           return runs_the_same_programs(each, planned);
         });
}

bool holds_the_plan(const results& stored, const results& planned) {
  // A placement makes its points anew, and takes from the file only the trials of equal ones.
  if (stored.runs.front().fleet || planned.runs.front().fleet) {
    return stored.runs.front().fleet == planned.runs.front().fleet;
  }
  if (stored.runs.front().goal || planned.runs.front().goal) {
    return holds_the_search(stored, planned);
  }
  const auto same_request = [](const comparison_request& one, const comparison_request& other) {
    return json(one) == json(other);
  };
  const auto [point_left, point_due] =
      std::ranges::mismatch(stored.points, planned.points, same_point);
  const auto [request_left, request_due] =
      std::ranges::mismatch(stored.comparisons, planned.comparisons, same_request);
  if (request_left != stored.comparisons.end()) {
    return false;
  }
  if (point_due == planned.points.end() && request_due == planned.comparisons.end()) {
    return std::all_of(point_left, stored.points.end(), [&](const point& each) {
      return (each.role == point_role::experiment || planned.runs.front().is_profile) &&
             runs_the_same_programs(each, planned);
    });
  }
  // A plan can be cut short only before its first trial.
  return point_left == stored.points.end() &&
         std::ranges::all_of(stored.points, [](const point& each) { return each.trials.empty(); });
}

/// The first file of a setting that has the same value in both, which now holds something else. The
/// checksums of several files are lines, each with its file's name.
std::optional<std::string> changed_file(const results& stored, const results& planned) {
  for (std::size_t index = 0; index < std::min(stored.points.size(), planned.points.size());
       ++index) {
    const auto before = stored.points[index].scenario.all_settings();
    const auto now = planned.points[index].scenario.all_settings();
    for (std::size_t tenant = 0; tenant < std::min(before.size(), now.size()); ++tenant) {
      for (const auto& [name, checksum] : now[tenant].inputs.checksums) {
        const setting_spec& spec = workloads::setting_named(name);
        const auto& known = before[tenant].inputs.checksums;
        if (spec.get(before[tenant]) == spec.get(now[tenant]) && known.contains(name) &&
            known.at(name) != checksum) {
          const auto lines = split(checksum, '\n');
          const auto changed = std::ranges::mismatch(lines, split(known.at(name), '\n')).in1;
          const std::size_t space = changed != lines.end() ? changed->find(' ') : std::string::npos;
          return space != std::string::npos ? changed->substr(space + 1)
                                            : "the file of its " + name;
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> obstacle_to_resuming(const results& stored, const results& planned) {
  if (stored.runs.empty()) {
    return std::nullopt;
  }
  if (stored.runs.front().part != planned.runs.front().part) {
    return "it holds another part, or a part of another study";
  }
  if (const auto changed = changed_file(stored, planned)) {
    return printable(*changed) + " has changed since it was measured";
  }
  if (!holds_the_plan(stored, planned)) {
    return "it holds other points or comparisons than this command's";
  }
  for (std::size_t index = 0; index < std::min(stored.points.size(), planned.points.size());
       ++index) {
    if (reuse_of(stored.points[index].scenario) != reuse_of(planned.points[index].scenario)) {
      return "it was begun with another --reuse";
    }
  }
  const auto differences = analysis::differences_between(analysis::sheet_of(stored.runs.front()),
                                                         analysis::sheet_of(planned.runs.front()));
  if (differences.empty()) {
    return std::nullopt;
  }
  return "it was measured under other conditions (" + joined(differences, "; ") + ")";
}

}  // namespace cotenant::launcher
