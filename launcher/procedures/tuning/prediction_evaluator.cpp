#include "launcher/procedures/tuning/prediction_evaluator.hpp"

#include "analysis/search/in_parallel.hpp"
#include "model/support/error.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

model::scenario prediction_evaluator::as_predicted(model::scenario candidate) {
  launcher_->planner().admit(candidate);
  candidate.common.source = figure_source::predicted;
  candidate.common.duration.grows = !candidate.has_timetable();
  launcher_->planner().inputs().load(candidate, /*has_duration=*/true);
  launcher_->planner().admit(candidate);
  return candidate;
}

std::optional<std::string> prediction_evaluator::obstacle_to(const model::scenario& candidate) {
  try {
    static_cast<void>(as_predicted(candidate));
    return std::nullopt;
  } catch (const input_error& cause) {
    return cause.what();
  }
}

trial prediction_evaluator::run(const model::scenario& candidate, int draw) {
  const std::uint64_t seed = trial_seed(candidate.common.seed, 0, draw);
  const std::pair key{workloads::identity_without_window(candidate), seed};
  if (!known_.contains(key)) {
    known_[key] = predict(*launcher_, as_predicted(candidate), {.seed = seed}).trial;
  }
  return known_.at(key);
}

std::vector<trial> prediction_evaluator::run_at_length(const model::scenario& candidate) {
  constexpr std::size_t count = 8;
  const model::scenario admitted = as_predicted(candidate);
  std::vector<trial> windows(count);
  analysis::in_parallel(count, [&](std::size_t index) {
    const auto seed =
        trial_seed(admitted.common.seed, static_cast<int>(index), analysis::search_draw);
    windows[index] =
        predict(*launcher_, admitted, {.effort = thorough_effort / 2, .seed = seed}).trial;
  });
  return windows;
}

trial prediction_evaluator::run_like(const model::scenario& candidate, const trial& measured) {
  model::scenario alike = as_predicted(candidate);
  alike.common.warmup = from_seconds(measured.warmup_s);
  alike.common.duration = from_seconds(measured.window_s);
  return predict(*launcher_, alike, {.seed = measured.seed}).trial;
}

std::vector<tenant_observation> prediction_evaluator::observe(const model::scenario& candidate) {
  return predict(*launcher_, as_predicted(candidate), {.observes = true}).observed;
}

}  // namespace cotenant::launcher
