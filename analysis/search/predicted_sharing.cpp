#include <algorithm>

#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

using strain_factors = std::map<std::string, double>;

search predicting(evaluator& predictions, const search& measured, strain_factors factors) {
  search_rules rules = measured.rules();
  rules.fresh_time = nanoseconds::max();
  rules.strain_factors = std::move(factors);
  return {predictions, rules};
}

// Fresh trials can show a target to be met only if there is some room.
constexpr double aim = 0.9;

/// The factors on the tenants' predicted strains. Predictions rank candidates better than they tell
/// a latency, so the best measured candidate corrects all.
strain_factors corrections(evaluator& predictions, const search& measured,
                           const model::scenario& start) {
  // A greater error belongs to this one candidate.
  constexpr double greatest_error = 1.5;
  const auto guess =
      measured.ranked().empty()
          ? std::nullopt
          : predicting(predictions, measured, {}).rating_of(measured.best().scenario());
  strain_factors factors;
  for (std::size_t index = 0; index < start.tenants.size(); ++index) {
    double& factor = factors[start.tenants[index].name] = 1 / aim;
    if (guess && guess->tenants[index].strain > 0.0) {
      const double expected = guess->tenants[index].strain.value_or(1);
      const double real = measured.best().rating.tenants[index].strain.value_or(expected);
      factor *= std::clamp(real / expected, 1 / greatest_error, greatest_error);
    }
  }
  return factors;
}

/// A finished search among predictions, which `known` corrects, without the candidates that have
/// fallen short when measured. Null if it finds none that meets the targets.
std::optional<search> predicted_search(evaluator& predictions, const search& known,
                                       const search& measured, const sharing_question& question) {
  const model::scenario& start = question.starts.front();
  std::optional predicted{
      predicting(predictions, measured, corrections(predictions, known, start))};
  predicted->rating_of(start, /*observed=*/start.tenants.size() == 1);
  for (const search::entry* each : measured.ranked()) {
    if (!each->rating.meets()) {
      predicted->rating_of(each->scenario());
      predicted->reject(each->scenario(), each->rating);
    }
  }
  if (!best_sharing(*predicted, question) || !predicted->best().rating.meets()) {
    predicted.reset();
  }
  return predicted;
}

/// The search's short simulations share their luck, so a long one of its winner corrects them all.
search_result unmeasured_winner(evaluator& predictions, const model::scenario& rough,
                                const search& measured, const sharing_question& question) {
  search at_length = predicting(predictions, measured, {});
  at_length.adopt(
      {.scenario = rough, .repeats = 1, .trials = {predictions.run(rough, fresh_draw)}});
  const auto corrected = predicted_search(predictions, at_length, measured, question);
  return {.winner = corrected ? corrected->best().scenario() : rough,
          .skipped = {{skip_reason::predicted_worse}},
          .is_only_predicted = true};
}

/// Whether the predicted winner promises clearly more than a candidate that has met its targets.
bool is_worth_a_trial(search& predicted, const model::scenario& proven) {
  // It would cost a start, and then fresh trials of its own.
  constexpr double clearly = 1.1;
  const auto known = predicted.rating_of(proven);
  const search::entry& winner = predicted.best();
  if (predicted.rules().goal == tuning_goal::fewest) {
    return winner.scenario().worker_count() < proven.worker_count();
  }
  const auto beneficiaries = beneficiaries_of(proven);
  return known && predicted.rules().goal != tuning_goal::p99 &&
         joint_speed(winner.rating, beneficiaries) > clearly * joint_speed(*known, beneficiaries);
}

bool has_winner(const search& measured) {
  return !measured.ranked().empty() && measured.best().rating.meets();
}

}  // namespace

std::optional<search_result> best_sharing(evaluator& predictions, search& measured,
                                          const sharing_question& question) {
  constexpr int most_guesses = 3;
  for (int guesses = 0; guesses < most_guesses; ++guesses) {
    auto predicted = predicted_search(predictions, measured, measured, question);
    if (!predicted ||
        (has_winner(measured) && !is_worth_a_trial(*predicted, measured.best().scenario()))) {
      break;
    }
    if (!measured.has_tried_any()) {
      return unmeasured_winner(predictions, predicted->best().scenario(), measured, question);
    }
    if (!measured.rating_of(predicted->best().scenario())) {
      break;
    }
  }
  if (has_winner(measured)) {
    measured.note_skipped({skip_reason::predicted_worse});
    return measured.finish(measured.best().scenario());
  }
  const auto found = best_sharing(measured, question);
  // The guesses may have left no time for the start.
  return found || measured.ranked().empty() ? found : measured.finish(measured.best().scenario());
}

}  // namespace cotenant::analysis
