#include <algorithm>

#include "analysis/lists.hpp"
#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

double greatest_strain(const search::entry* candidate) {
  return candidate->rating.tenants[neediest_tenant(candidate->rating)].strain.value_or(HUGE_VAL);
}

/// Of the candidates that would beat the predicted winner if they met their targets, the likeliest
/// to meet them. Null if none is within a prediction's error of that.
std::optional<model::scenario> bolder_than_best(const search& predicted) {
  constexpr double narrow_miss = 1.25;
  constexpr double worth_a_trial = 1.05;
  const search::entry& winner = predicted.best();
  const auto beneficiaries = beneficiaries_of(winner.scenario());
  const auto would_win = [&](const search::entry& each) {
    if (predicted.rules().goal == tuning_goal::fewest) {
      return each.scenario().worker_count() < winner.scenario().worker_count();
    }
    return predicted.rules().goal != tuning_goal::p99 &&
           joint_speed(each.rating, beneficiaries) >
               worth_a_trial * joint_speed(winner.rating, beneficiaries);
  };
  const auto bolder = filtered(predicted.ranked(), [&](const search::entry* each) {
    return each->rating.level == attainment::off_target && greatest_strain(each) < narrow_miss &&
           would_win(*each);
  });
  if (bolder.empty()) {
    return std::nullopt;
  }
  return std::ranges::min(bolder, {}, greatest_strain)->scenario();
}

}  // namespace

std::optional<search_result> best_sharing(search& predicted, search& measured,
                                          const sharing_question& question) {
  constexpr int most_guesses = 3;
  for (int guesses = 0; guesses < most_guesses; ++guesses) {
    const auto guess = best_sharing(predicted, question);
    if (!guess || !predicted.best().rating.meets()) {
      break;
    }
    const auto rated = measured.rating_of(guess->winner);
    if (!rated) {
      break;
    }
    if (rated->meets()) {
      measured.rating_of(bolder_than_best(predicted));
      measured.note_skipped({skip_reason::predicted_worse});
      return measured.finish(measured.best().scenario());
    }
    predicted.reject(guess->winner, *rated);
  }
  const auto found = best_sharing(measured, question);
  // The guesses may have left no time for the start.
  return found || measured.ranked().empty() ? found : measured.finish(measured.best().scenario());
}

}  // namespace cotenant::analysis
