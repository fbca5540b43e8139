#include "analysis/search/search.hpp"

#include <algorithm>

#include "analysis/runs/deployment.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// The p99 of one short window is easily this far out. Two windows without a slow query are enough.
bool needs_another_trial(const analysis::score& scored, int trials) {
  const analysis::tenant_score& neediest = scored.tenants[analysis::neediest_tenant(scored)];
  return neediest.level != analysis::attainment::overloaded && neediest.strain > 0.55 &&
         neediest.strain < 1.15 && (trials < 2 || neediest.share_over_target > 0);
}

/// A winner that only just meets its target would cost its fresh trials, and then fail them. So
/// a third of their queries have to suffice.
void require_room(analysis::score& scored, nanoseconds fresh_time) {
  for (std::size_t index = 0; index < scored.tenants.size(); ++index) {
    const analysis::tenant_score& each = scored.tenants[index];
    const double queries =
        std::max<double>(each.qps * to_seconds(fresh_time) / 3, analysis::fewest_to_show_target);
    if (each.meets() &&
        !analysis::shows_target(static_cast<std::uint64_t>(queries),
                                static_cast<std::uint64_t>(queries * each.share_over_target))) {
      scored.count_as_missing(index);
    }
  }
}

}  // namespace

bool may_change(const choice_list& given, const model::tenant& tenant, const std::string& setting) {
  return !given.is_given(tenant.name, setting) &&
         (setting != "procs" || !workloads::query_of({{}, tenant.settings}).group);
}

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
  constexpr int most_trials = 4;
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
    for (int trials = 1; trials < most_trials && scored && needs_another_trial(*scored, trials) &&
                         has_time_for(*candidate);
         ++trials) {
      scored = evaluator_->measure(*candidate);
    }
    scored = scored && observed ? evaluator_->observe(*candidate) : scored;
    places_[key] = scored ? std::optional{entries_.size()} : std::nullopt;
    if (scored) {
      require_room(*scored, fresh_time_);
      entries_.push_back({*candidate, *scored});
    }
  }
  const auto place = places_.at(key);
  return place ? std::optional{entries_[*place].score} : std::nullopt;
}

void candidate_book::reject(const model::scenario& candidate, analysis::score fresh) {
  if (fresh.meets()) {
    fresh.count_as_missing(analysis::neediest_tenant(fresh));
  }
  auto& place = places_[workloads::identity_without_window(candidate)];
  if (!place) {
    place = entries_.size();
    entries_.emplace_back();
  }
  entries_[*place] = entry{.scenario = candidate, .score = std::move(fresh)};
}

const candidate_book::entry* candidate_book::best(std::size_t tenants, tuning_goal goal) const {
  std::vector<const entry*> ranked;
  for (const entry& each : entries_) {
    if (each.scenario.tenants.size() == tenants) {
      ranked.push_back(&each);
    }
  }
  if (ranked.empty()) {
    return nullptr;
  }
  std::ranges::stable_sort(ranked, &analysis::score::beats, &entry::score);
  const analysis::score& top = ranked.front()->score;
  const analysis::score bar{
      .level = top.level,
      .merit = top.merit * (goal == tuning_goal::fewest && top.meets() ? 1 : 0.97)};
  std::erase_if(ranked, [&](const entry* each) { return bar.beats(each->score); });
  return std::ranges::min(ranked, {}, [&](const entry* each) {
    return analysis::changes_between(entries_.front().scenario, each->scenario).size();
  });
}

double candidate_book::most_left_to(const std::vector<std::size_t>& tenants) const {
  double most = 0;
  for (const entry& each : entries_) {
    if (each.scenario.tenants.size() == entries_.front().scenario.tenants.size()) {
      most = std::max(most, analysis::joint_speed(each.score, tenants));
    }
  }
  return most;
}

void candidate_book::note_skipped(const skipped_step& step) {
  if (std::ranges::count(skipped_, step) == 0) {
    skipped_.push_back(step);
  }
}

}  // namespace cotenant::launcher
