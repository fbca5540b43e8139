#include "analysis/runs/studies.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "analysis/runs/dimensions.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

bool is_search(const results& file) {
  return file.runs.front().fleet ||
         std::ranges::count(file.points, point_role::candidate, &point::role) != 0;
}

/// What each tenant runs, and under which kind of load.
std::vector<std::string> subjects_of(const model::scenario& scenario) {
  std::vector<std::string> subjects;
  for (const model::settings& each : scenario.all_settings()) {
    subjects.push_back(fmt::format("{} {}", each.paced(), workloads::workload_of(each).name()));
    for (const setting_spec& spec : workloads::setting_table()) {
      if (spec.shape == setting_shape::words) {
        subjects.push_back(spec.display(each));
      }
    }
  }
  return subjects;
}

bool of_one_study(const results& one, const results& other) {
  const run_header& first = one.runs.front();
  const run_header& second = other.runs.front();
  if (first.id == second.id ||
      (first.part && second.part && first.part->belongs_with(*second.part))) {
    return true;
  }
  if (first.title != second.title || is_search(one) || is_search(other)) {
    return false;
  }
  if (one.points.empty() || other.points.empty()) {
    return true;
  }
  const model::scenario& left = one.points.front().scenario;
  const model::scenario& right = other.points.front().scenario;
  if (!std::ranges::equal(left.tenants, right.tenants, {}, &tenant::name, &tenant::name)) {
    return false;
  }
  // Single points are given together to be set side by side, and a sweep may be extended by one.
  const bool has_no_axes = first.axes.empty() || second.axes.empty();
  return (first.axes.empty() && second.axes.empty()) ||
         (subjects_of(left) == subjects_of(right) &&
          (!first.title.empty() || has_no_axes ||
           std::ranges::is_permutation(first.axes, second.axes)));
}

/// They were counted by the targets that the tenant had.
void forget_good_answers(point& measured, std::size_t tenant) {
  for (trial& each : measured.trials) {
    for (worker_result& worker : each.workers) {
      if (worker.tokens && std::cmp_equal(worker.tenant, tenant)) {
        worker.tokens->good_answers.reset();
      }
    }
  }
}

std::set<std::string> tenants_to_retarget(const results& file) {
  std::array<std::set<std::string>, 3> by_preference;
  for (const point& each : file.points) {
    for (const auto& [name, settings] : each.scenario.tenants) {
      if (!settings.idle()) {
        by_preference.at(settings.slo_p99 ? 0 : 2 - static_cast<std::size_t>(settings.paced()))
            .insert(name);
      }
    }
  }
  const auto* const found =
      std::ranges::find_if(by_preference, [](const auto& names) { return !names.empty(); });
  return found != by_preference.end() ? *found : std::set<std::string>{};
}

}  // namespace

std::vector<std::vector<std::size_t>> studies_in(const std::vector<results>& files) {
  std::vector<std::vector<std::size_t>> studies;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto found = std::ranges::find_if(studies, [&](const auto& study) {
      return of_one_study(files[study.front()], files[index]);
    });
    (found != studies.end() ? *found : studies.emplace_back()).push_back(index);
  }
  return studies;
}

bool retarget(results& file, const new_target& target) {
  const std::set<std::string> names =
      target.tenant.empty() ? tenants_to_retarget(file) : std::set{target.tenant};
  bool found = false;
  for (point& each : file.points) {
    for (std::size_t index = 0; index < each.scenario.tenants.size(); ++index) {
      auto& [name, settings] = each.scenario.tenants[index];
      if (!names.contains(name) || settings.idle()) {
        continue;
      }
      found = true;
      require(settings.slo_p99 == target.p99 ||
                  (settings.rate.rule != rate_rule::most && !is_search(file)),
              fmt::format("slo-p99: {} holds a search, whose steps followed from the target that "
                          "it had; run it again with the new one",
                          in_quotes(file.runs.front().source)));
      if (settings.slo_p99 != target.p99) {
        forget_good_answers(each, index);
      }
      settings.slo_p99 = target.p99;
      workloads::check_targets(settings);
    }
  }
  return found;
}

bool compare_along(results& merged, const comparison_request& how) {
  const design layout = design_of(merged);
  if (layout.find(how.by) == nullptr) {
    return false;
  }
  merged.comparisons.clear();
  for (const auto& subset : layout.subsets({how.by})) {
    for (const std::size_t candidate : std::span{subset}.subspan(1)) {
      comparison_request& added = merged.comparisons.emplace_back(how);
      added.baseline = subset.front();
      added.candidate = candidate;
    }
  }
  return true;
}

}  // namespace cotenant::analysis
