#include <algorithm>

#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

using strain_factors = std::map<std::string, double>;

// Fresh trials can show a target to be met only if there is some room.
constexpr double aim = 0.9;

/// A search among predictions that knows which candidates have fallen short when measured.
search predicted_search(evaluator& predictions, const search& measured,
                        const model::scenario& start, const strain_factors& factors) {
  search_rules rules = measured.rules();
  rules.fresh_time = nanoseconds::max();
  rules.strain_factors = factors;
  search predicted{predictions, rules};
  predicted.rating_of(start, /*observed=*/start.tenants.size() == 1);
  for (const search::entry* each : measured.ranked()) {
    if (!each->rating.meets()) {
      predicted.rating_of(each->scenario());
      predicted.reject(each->scenario(), each->rating);
    }
  }
  return predicted;
}

/// Predictions rank candidates better than they tell a latency, so one measurement corrects all.
void correct(strain_factors& factors, const search::entry& guess, const rating& measured) {
  // A greater error belongs to this one candidate.
  constexpr double greatest_error = 1.5;
  for (std::size_t index = 0; index < measured.tenants.size(); ++index) {
    const auto real = measured.tenants[index].strain;
    const auto expected = guess.rating.tenants[index].strain;
    if (real && expected && *expected > 0) {
      double& factor = factors[guess.scenario().tenants[index].name];
      factor = std::clamp(factor * *real / *expected, 1 / greatest_error, greatest_error) / aim;
    }
  }
}

/// Whether the predicted winner promises clearly more than a candidate that has met its targets.
bool is_worth_a_trial(search& predicted, const model::scenario& proven) {
  constexpr double clearly = 1.05;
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
  strain_factors factors;
  for (const model::tenant& each : question.starts.front().tenants) {
    factors[each.name] = 1 / aim;
  }
  for (int guesses = 0; guesses < most_guesses; ++guesses) {
    search predicted = predicted_search(predictions, measured, question.starts.front(), factors);
    if (!best_sharing(predicted, question) || !predicted.best().rating.meets() ||
        (has_winner(measured) && !is_worth_a_trial(predicted, measured.best().scenario()))) {
      break;
    }
    const auto rated = measured.rating_of(predicted.best().scenario());
    if (!rated) {
      break;
    }
    correct(factors, predicted.best(), *rated);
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
