#include "launcher/procedures/tuning/candidate_book.hpp"

#include <algorithm>

#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// The p99 of one short window is easily this far out.
bool is_near_its_target(const analysis::score& scored) {
  const analysis::tenant_score& neediest = scored.tenants[analysis::neediest_tenant(scored)];
  return neediest.level != analysis::attainment::overloaded && neediest.strain > 0.8 &&
         neediest.strain < 1.3;
}

}  // namespace

std::optional<model::scenario> candidate_book::changed(const std::optional<model::scenario>& from,
                                                       const std::vector<std::size_t>& tenants,
                                                       const setting_changes& changes) const {
  if (!from) {
    return std::nullopt;
  }
  model::scenario result = *from;
  for (const std::size_t tenant : tenants) {
    model::settings settings = result.settings_of(tenant);
    for (const auto& [name, value] : changes) {
      const setting_spec& spec = workloads::setting_named(name);
      const setting_text before = spec.get(settings);
      spec.set(settings, {value});
      if (!spec.applies(settings) ||
          (spec.get(settings) != before && !is_free(result.tenants[tenant], name))) {
        return std::nullopt;
      }
    }
    result.assign(tenant, settings);
  }
  return evaluator_->admits(result) ? std::optional{result} : std::nullopt;
}

bool candidate_book::has_time_for(const model::scenario& candidate) const {
  return evaluator_->cost_of(candidate) <= evaluator_->time_left(candidate);
}

std::optional<analysis::score> candidate_book::score_of(
    const std::optional<model::scenario>& candidate, bool observed) {
  constexpr int most_trials = 3;
  if (!candidate) {
    return std::nullopt;
  }
  const std::string key = workloads::identity_without_window(*candidate);
  if (!places_.contains(key)) {
    if (!places_.empty() && !has_time_for(*candidate)) {
      ran_out_of_time_ = true;
      return std::nullopt;
    }
    auto scored = evaluator_->measure(*candidate);
    for (int trials = 1;
         trials < most_trials && scored && is_near_its_target(*scored) && has_time_for(*candidate);
         ++trials) {
      scored = evaluator_->measure(*candidate);
    }
    scored = scored && observed ? evaluator_->observe(*candidate) : scored;
    places_[key] = scored ? std::optional{entries_.size()} : std::nullopt;
    if (scored) {
      entries_.push_back({*candidate, *scored});
    }
  }
  const auto place = places_.at(key);
  return place ? std::optional{entries_[*place].score} : std::nullopt;
}

void candidate_book::reject(const model::scenario& candidate, analysis::score fresh) {
  if (fresh.meets()) {
    analysis::tenant_score& neediest = fresh.tenants[analysis::neediest_tenant(fresh)];
    neediest.level = fresh.level = analysis::attainment::off_target;
    fresh.merit = 1 / neediest.strain.value_or(1);
  }
  auto& place = places_[workloads::identity_without_window(candidate)];
  const std::size_t index = place.value_or(entries_.size());
  place = index;
  (index < entries_.size() ? entries_[index] : entries_.emplace_back()) = {candidate,
                                                                           std::move(fresh)};
}

const candidate_book::entry* candidate_book::best(std::size_t tenants, tuning_goal goal) const {
  constexpr double clearly = 1.03;
  const entry* found = nullptr;
  for (const entry& each : entries_) {
    analysis::score to_beat = found != nullptr ? found->score : analysis::score{.merit = -1};
    to_beat.merit *= goal == tuning_goal::fewest && to_beat.meets() ? 1 : clearly;
    if (each.scenario.tenants.size() == tenants && each.score.beats(to_beat)) {
      found = &each;
    }
  }
  return found;
}

void candidate_book::note_skipped(const std::string& sentence) {
  if (std::ranges::count(skipped_, sentence) == 0) {
    skipped_.push_back(sentence);
  }
}

}  // namespace cotenant::launcher
