#include "analysis/search/predicted_sharing.hpp"

#include <utility>

namespace cotenant::analysis {
namespace {

/// Whether one candidate has fewer replicas, or leaves more by this factor.
bool is_better_by(double factor, const search::entry& one, const search::entry& other,
                  tuning_goal goal) {
  if (goal == tuning_goal::fewest) {
    return one.scenario().worker_count() < other.scenario().worker_count();
  }
  const auto beneficiaries = beneficiaries_of(one.scenario());
  return goal != tuning_goal::p99 &&
         joint_speed(one.rating, beneficiaries) > factor * joint_speed(other.rating, beneficiaries);
}

}  // namespace

std::optional<search_result> predicted_sharing::winner() {
  while (const auto chosen = best_guess()) {
    const model::scenario& candidate = chosen->best.scenario();
    // Without time for another short trial, the corrected guess is the best that there is.
    if (!corrections_.hold_for(candidate) && !measured_->ran_out_of_time()) {
      if (!try_briefly(candidate) && !measured_->ran_out_of_time()) {
        break;
      }
    } else if (!corrections_.simulate_at_length(candidate)) {
      measured_->note_skipped({skip_reason::predicted_worse});
      search_result found = measured_->finish(candidate);
      found.fresh_time = has_rejected_ ? std::nullopt : std::optional{chosen->fresh_time};
      return found;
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
  if (!corrections_.learn_from(tried->tried)) {
    ruled_out_.push_back({candidate});
  }
  return true;
}

void predicted_sharing::reject(const model::point& fresh) {
  has_rejected_ = true;
  const machine_info anywhere;
  const point_summary summary = summarise(fresh, anywhere);
  const bool may_meet = corrections_.learn_from(fresh) && meets_needs(summary) != false;
  ruled_out_.push_back(
      {fresh.scenario, may_meet ? from_seconds(1.5 * summary.measured_s()) : nanoseconds::max()});
}

/// Longer fresh trials let a winner come nearer to its target, which sometimes gains a lot.
std::optional<predicted_sharing::guess> predicted_sharing::best_guess() const {
  // The gain for which the usual fresh time is spent once more.
  constexpr double price_of_time = 0.05;
  const search_rules& rules = measured_->rules();
  const bool may_take_longer = trials_ > 0 && question_->starts.front().common.duration.grows;
  std::optional<guess> chosen = guess_for(rules.fresh_time);
  for (nanoseconds longer = rules.fresh_time;
       may_take_longer && longer <= measured_->time_left() / 2;) {
    longer *= 2;
    auto other = guess_for(longer);
    const double added =
        chosen ? to_seconds(longer - chosen->fresh_time) / to_seconds(rules.fresh_time) : 0;
    if (other && (!chosen || is_better_by(1 + (added * price_of_time), other->best, chosen->best,
                                          rules.goal))) {
      chosen = std::move(other);
    }
  }
  return chosen;
}

/// The winner among the corrected predictions. Null if none meets the targets with enough room.
std::optional<predicted_sharing::guess> predicted_sharing::guess_for(nanoseconds fresh_time) const {
  const model::scenario& start = question_->starts.front();
  search_rules rules = measured_->rules();
  rules.fresh_time = nanoseconds::max();
  rules.strain_factor = [&](const model::scenario& candidate, const std::string& tenant) {
    return corrections_.factor_for(candidate, tenant, fresh_time);
  };
  search predicted{*predictions_, rules};
  predicted.rating_of(start, /*observed=*/start.tenants.size() == 1);
  for (const exclusion& each : ruled_out_) {
    if (fresh_time <= each.longest_fresh_time) {
      predicted.rule_out(each.candidate);
    }
  }
  return best_sharing(predicted, *question_) && predicted.best().rating.meets()
             ? std::optional{guess{predicted.best(), fresh_time}}
             : std::nullopt;
}

}  // namespace cotenant::analysis
