#include "analysis/search/predicted_sharing.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

namespace cotenant::analysis {

predicted_sharing::predicted_sharing(forecaster& predictions, search& measured,
                                     sharing_question question, nanoseconds fresh_time)
    : predictions_(&predictions),
      measured_(&measured),
      question_(std::move(question)),
      fresh_time_(fresh_time),
      corrections_(predictions) {
  // A further candidate costs no start.
  question_.fineness = 2;
}

std::optional<search_result> predicted_sharing::winner() {
  while (const auto candidate = best_guess()) {
    // Without time for another short trial, the corrected guess is the best that there is.
    if (!corrections_.hold_for(*candidate) && !measured_->ran_out_of_time()) {
      if (!try_briefly(*candidate) && !measured_->ran_out_of_time()) {
        break;
      }
    } else if (!corrections_.simulate_at_length(*candidate)) {
      if (has_spare_replica(*candidate)) {
        break;
      }
      measured_->note_skipped({skip_reason::predicted_worse});
      return measured_->finish(*candidate);
    }
  }
  return std::nullopt;
}

/// False if the trial failed, or if there may be no more.
bool predicted_sharing::try_briefly(const model::scenario& candidate) {
  constexpr int most_trials = 4;
  const search::entry* const tried =
      trials_++ < most_trials ? measured_->try_once(candidate) : nullptr;
  if (tried == nullptr || tried->failed) {
    return false;
  }
  const machine_info anywhere;
  if (!corrections_.learn_from(summarise(tried->tried, anywhere))) {
    ruled_out_.push_back(candidate);
  }
  return true;
}

/// Only latencies are corrected, and not capacity. So a count stands as the fewest only if one
/// replica less is measured to fall short.
bool predicted_sharing::has_spare_replica(const model::scenario& candidate) {
  const auto can_spare_one = [&](std::size_t tenant) {
    const int fewer = candidate.tenants[tenant].settings.procs - 1;
    return fewer > 0 && measured_
                            ->rating_of(measured_->changed(candidate, {tenant},
                                                           {{"procs", std::to_string(fewer)}}))
                            .value_or(rating{})
                            .meets();
  };
  return measured_->rules().goal == tuning_goal::fewest &&
         std::ranges::any_of(std::views::iota(std::size_t{0}, candidate.tenants.size()),
                             can_spare_one);
}

void predicted_sharing::reject(const point_summary& fresh) {
  corrections_.learn_from(fresh);
  ruled_out_.push_back(fresh.scenario());
  // The next winner has only what this one has left of the budget.
  fresh_time_ = std::max(fresh_time_ / 2, measured_->rules().fresh_time);
}

/// The winner among the corrected predictions. Null if none meets the targets with enough room.
std::optional<model::scenario> predicted_sharing::best_guess() const {
  const model::scenario& start = question_.starts.front();
  search_rules rules = measured_->rules();
  rules.fresh_time = nanoseconds::max();
  rules.strain_factor = [&](const model::scenario& candidate, const std::string& tenant) {
    return corrections_.factor_for(candidate, tenant, fresh_time_);
  };
  search predicted{*predictions_, rules};
  predicted.rating_of(start, /*observed=*/start.tenants.size() == 1);
  for (const model::scenario& each : ruled_out_) {
    predicted.rule_out(each);
  }
  return best_sharing(predicted, question_) && predicted.best().rating.meets()
             ? std::optional{predicted.best().scenario()}
             : std::nullopt;
}

}  // namespace cotenant::analysis
