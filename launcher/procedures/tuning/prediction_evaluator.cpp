#include "launcher/procedures/tuning/prediction_evaluator.hpp"

#include "analysis/search/search.hpp"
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
  if (draw == analysis::fresh_draw) {
    return predict(*launcher_, as_predicted(candidate), {.effort = thorough_effort}).trial;
  }
  const std::string identity = workloads::identity_without_window(candidate);
  if (!known_.contains(identity)) {
    known_[identity] = predict(*launcher_, as_predicted(candidate)).trial;
  }
  return known_.at(identity);
}

std::vector<tenant_observation> prediction_evaluator::observe(const model::scenario& candidate) {
  return predict(*launcher_, as_predicted(candidate), {.observes = true}).observed;
}

}  // namespace cotenant::launcher
