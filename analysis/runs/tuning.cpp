#include "analysis/runs/tuning.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "model/scenario/variables.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

bool winner_is_confirmed(const comparison& gain, const score& start, const score& winner) {
  if (start.level != winner.level) {
    return winner.beats(start);
  }
  const bool level_in_merit = std::abs(winner.merit - start.merit) <= default_margin * start.merit;
  if (start.level == attainment::off_target && !level_in_merit) {
    return winner.beats(start);
  }
  // A gain that may be noise is not worth a longer tail.
  return gain.outcome == verdict::faster || (gain.outcome == verdict::inconclusive &&
                                             winner.beats(start) && !start.quicker_than(winner));
}

}  // namespace

std::optional<score> score_of(const point_summary& summary) {
  const group_summary& total = summary.total;
  if (!total.qps) {
    return std::nullopt;
  }
  const model::settings& settings = summary.settings();
  score result{
      .merit = total.qps->mean, .qps = total.qps->mean, .p99_ms = total.latency.quantile_ms(0.99)};
  if (const auto own = total.metric(metric_kind::score)) {
    result.own_score = own->mean;
    result.merit = total.gains_by(metric_kind::score) ? own->mean : 1 / std::max(own->mean, 1e-300);
  }
  if (total.falls_behind()) {
    return result;  // its latency says more of the window's length than of the settings
  }
  const bool tail_counts = settings.paced() || settings.has_latency_target();
  const bool misses = total.target_met == false || (tail_counts && !result.p99_ms);
  result.level = misses ? attainment::off_target : attainment::on_target;
  if (misses || settings.paced()) {
    result.merit = 1 / result.p99_ms.value_or(HUGE_VAL);
  }
  return result;
}

std::vector<std::size_t> ranked_candidates(std::span<const point_summary> points, std::size_t run) {
  std::vector<std::size_t> ranked;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (points[index].source->role == point_role::candidate && points[index].source->run == run) {
      ranked.push_back(index);
    }
  }
  std::ranges::stable_sort(ranked, &score::beats, [&](std::size_t index) {
    return score_of(points[index]).value_or(score{.merit = -1});
  });
  return ranked;
}

std::vector<tuning_outcome> tuning_outcomes(std::span<const comparison> comparisons,
                                            std::span<const point_summary> points) {
  std::vector<tuning_outcome> outcomes;
  for (const comparison& gain : comparisons) {
    if (gain.request.by != by_tuning) {
      continue;
    }
    const auto start = score_of(points[gain.request.baseline]);
    const auto winner = score_of(points[gain.request.candidate]);
    if (!start || !winner) {
      continue;
    }
    const std::size_t chosen =
        winner_is_confirmed(gain, *start, *winner) ? gain.request.candidate : gain.request.baseline;
    const model::settings settings = workloads::as_run(*points[chosen].source).settings_of(0);
    const device_info* const device = points[chosen].machine->device_of(settings);
    const group_summary& total = points[chosen].total;
    outcomes.push_back(
        {.gain = gain,
         .recommended = chosen,
         .target_met =
             total.target_met == true && !total.target_shown ? std::nullopt : total.target_met,
         .command = command_line_for(settings),
         .environment = variables_for(settings, device != nullptr ? *device : device_info{})});
  }
  return outcomes;
}

std::vector<std::string> command_line_for(const model::settings& settings) {
  std::vector<std::string> words{"launcher"};
  std::vector<std::string> operands;
  for (const setting_spec& spec : workloads::setting_table()) {
    const bool implied = spec.follows.empty()
                             ? spec.get(settings) == spec.get(workloads::default_settings())
                             : workloads::is_following(spec, settings);
    if (implied || !spec.applies(settings) || spec.scope == setting_scope::method ||
        spec.scope == setting_scope::window) {
      continue;
    }
    if (spec.shape == setting_shape::words) {
      operands = spec.get(settings);
      operands.insert(operands.begin(), "--");
      continue;
    }
    for (const auto& piece : spec.get(settings)) {
      words.insert(words.end(), {"--" + spec.name, piece});
    }
  }
  words.insert(words.end(), operands.begin(), operands.end());
  return words;
}

}  // namespace cotenant::analysis
