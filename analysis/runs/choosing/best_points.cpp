#include "analysis/runs/choosing/best_points.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/runs/choosing/rating.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {
namespace {

/// One number for each value of best_by. More is better.
using ranking = std::array<double, 5>;

ranking ranking_of(const point_summary& summary) {
  const model::scenario& scenario = summary.scenario();
  rating rated = rating_of(summary).value_or(rating{});
  std::vector<std::size_t> loaded;
  std::vector<std::size_t> others;
  for (std::size_t tenant = 0; tenant < rated.tenants.size(); ++tenant) {
    const tenant_settings& settings = scenario.tenants[tenant].settings;
    // What arrives at one rate differs only by chance.
    double& speed = rated.tenants[tenant].speed;
    speed = settings.fixed_rate().value_or(summary.tenants[tenant].max_rate.value_or(speed));
    (settings.paced() ? loaded : others).push_back(tenant);
  }
  if (const auto favoured = beneficiaries_of(scenario); scenario.tenants.size() > 1) {
    others = favoured;
  } else {
    loaded = {0};
    others.clear();
  }
  const double units =
      sum_of(summary.workers, [](const worker_summary& each) { return each.sample->cus.granted; });
  return {joint_speed(rated, loaded), joint_speed(rated, others),
          -static_cast<double>(scenario.worker_count()), -units,
          -rated.tenants[neediest_tenant(rated)].strain.value_or(0)};
}

/// The best of some points, and the criteria that decided it.
std::pair<std::size_t, std::vector<best_by>> best_of(const std::vector<std::size_t>& some,
                                                     std::span<const point_summary> points) {
  auto left =
      mapped(some, [&](std::size_t index) { return std::pair{ranking_of(points[index]), index}; });
  std::vector<best_by> reasons;
  for (std::size_t criterion = 0; criterion < ranking{}.size(); ++criterion) {
    const auto merit = [&](const auto& entry) { return entry.first.at(criterion); };
    const double most = merit(std::ranges::max(left, {}, merit));
    if (std::erase_if(left, [&](const auto& entry) { return merit(entry) < most; }) > 0) {
      reasons.push_back(static_cast<best_by>(criterion));
    }
  }
  return {left.front().second, reasons};
}

void decide(target_contest& contest, std::span<const point_summary> points) {
  std::vector<std::size_t> meeting;
  std::vector<std::size_t> undecided;
  for (const std::size_t index : contest.points) {
    if (const auto met = meets_needs(points[index]); met != false) {
      (met ? meeting : undecided).push_back(index);
    }
  }
  contest.meeting = meeting.size();
  contest.undecided = undecided.size();
  if (!meeting.empty() || !undecided.empty()) {
    std::tie(contest.best, contest.reasons) =
        best_of(meeting.empty() ? undecided : meeting, points);
    return;
  }
  contest.best = std::ranges::max(contest.points, {}, [&](std::size_t index) {
    const rating rated = rating_of(points[index], tuning_goal::p99).value_or(rating{});
    return std::pair{rated.level, rated.merit};
  });
}

}  // namespace

std::string targets_of(const model::scenario& scenario) {
  std::string text;
  for (const auto& [name, settings] : scenario.tenants) {
    for (const auto& target :
         {settings.slo_p99, settings.slo_first_token, settings.slo_token_gap}) {
      text += fmt::format("{} ", target.value_or(nanoseconds{}).count());
    }
    for (const figure_target& target : settings.slo) {
      text += target.figure + target.limit;
    }
    text += fmt::format("{};", settings.slo_tokens_per_s.value_or(0));
  }
  return text;
}

std::string work_of(const model::scenario& scenario) {
  std::string work;
  for (const model::settings& settings : scenario.all_settings()) {
    const std::string_view common_name = workloads::query_of(settings).work_name;
    for (const auto table = workloads::settings_in({&settings, 1});
         const setting_spec& spec : *table) {
      if (spec.name == "workload" && !common_name.empty()) {
        work += common_name;
      } else if (spec.effect == work_effect::changes && spec.applies(settings)) {
        work += spec.name + '=' + spec.display(settings) + '\n';
      }
    }
    if (const auto group = workloads::query_of(settings).group;
        group && group->work_grows_with_ranks) {
      work += fmt::format("ranks={}\n", settings.procs);
    }
    // A query whose data stay on the device leaves out most of what the others do.
    const auto demand = workloads::query_of(settings).demand;
    work += demand && demand->link_bytes() > 0 ? "link\n" : "\n";
  }
  return work;
}

std::vector<target_contest> target_contests(const analysis::design& design,
                                            std::span<const point_summary> points) {
  first_seen_map<std::string, target_contest> by_work;
  for (const std::size_t index : design.points) {
    const model::scenario& scenario = points[index].scenario();
    if (std::ranges::any_of(scenario.tenants, &tenant_settings::has_target, &tenant::settings) &&
        rating_of(points[index])) {
      by_work[work_of(scenario) + targets_of(scenario)].points.push_back(index);
    }
  }
  std::vector<target_contest> contests = by_work.values();
  for (target_contest& each : contests) {
    decide(each, points);
  }
  return contests;
}

}  // namespace cotenant::analysis
