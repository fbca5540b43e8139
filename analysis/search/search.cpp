#include "analysis/search/search.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/runs/choosing/deployment.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

// A lower strain is clear of the target, even in one short window.
constexpr double near_target = 0.55;

/// Whether a candidate is too near its target or its capacity for one short window to tell.
bool needs_another_trial(const rating& rated, nanoseconds fresh_time, std::size_t trials) {
  const tenant_rating& neediest = rated.tenants[neediest_tenant(rated)];
  const double time_needed = neediest.seconds_to_decide / to_seconds(fresh_time);
  const bool is_near_target = neediest.strain > near_target && neediest.strain < 1.15 &&
                              (trials < 2 || (time_needed > 0.5 && time_needed < 1.5));
  return neediest.level != attainment::overloaded &&
         (is_near_target || (neediest.may_fall_behind && neediest.strain < 1.0));
}

void scale_strains(tenant_summary& figures, double factor) {
  figures.target_met.reset();
  for (target_verdict& each : figures.targets | std::views::values) {
    each = {.strain = each.strain ? std::optional{factor * *each.strain} : std::nullopt};
  }
}

}  // namespace

/// A candidate must beat its target by a margin, so that it is likely to pass the final check.
void search::require_room(rating& rated) const {
  for (std::size_t index = 0; index < rated.tenants.size(); ++index) {
    const tenant_rating& each = rated.tenants[index];
    if (each.meets() && (each.seconds_to_decide > to_seconds(rules_.fresh_time) ||
                         each.strain >= rejected_strain_)) {
      rated.count_as_missing(index);
    }
  }
}

std::optional<model::scenario> search::changed(const std::optional<model::scenario>& from,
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
          (spec.get(settings) != before && !rules_.is_free(result.tenants[tenant], name))) {
        return std::nullopt;
      }
    }
    result.assign(tenant, settings);
  }
  return evaluator_->admits(result) ? std::optional{result} : std::nullopt;
}

search::entry& search::entry_for(const model::scenario& candidate) {
  entry*& known = by_identity_[workloads::identity_without_window(candidate)];
  if (known == nullptr) {
    known = &entries_.emplace_back(entry{.tried = {.scenario = candidate}});
  }
  return *known;
}

void search::rate_anew(entry& known) const {
  const machine_info anywhere;
  point_summary summary = summarise(known.tried, anywhere);
  for (std::size_t index = 0; rules_.strain_factor && index < summary.tenants.size(); ++index) {
    scale_strains(summary.tenants[index],
                  rules_.strain_factor(known.scenario(), known.scenario().tenants[index].name));
  }
  const auto rated = analysis::rating_of(summary, rules_.goal);
  known.failed = !rated;
  known.rating = rated.value_or(rating{});
}

nanoseconds search::time_left() const {
  const auto leaders = ranked();
  return evaluator_->time_left((leaders.empty() ? entries_.front() : *leaders.front()).scenario());
}

const search::entry* search::try_new(const model::scenario& candidate, nanoseconds reserve) {
  const std::string identity = workloads::identity_without_window(candidate);
  if (by_identity_.contains(identity) || refused_.contains(identity)) {
    return nullptr;
  }
  if (!evaluator_->admits(candidate)) {
    refused_.insert(identity);
    return nullptr;
  }
  // The time must suffice to confirm the leader, and this candidate in case it wins.
  if (has_run_any_ && evaluator_->cost_of(candidate) + reserve >
                          std::min(time_left(), evaluator_->time_left(candidate))) {
    ran_out_of_time_ = true;
    return nullptr;
  }
  has_run_any_ = true;
  entry& added = entry_for(candidate);
  added.tried.trials.push_back(evaluator_->run(candidate, search_draw));
  rate_anew(added);
  return &added;
}

const search::entry* search::try_once(const model::scenario& candidate) {
  const entry* const added = try_new(candidate);
  if (added != nullptr) {
    require_room(entry_for(candidate).rating);
  }
  return added;
}

bool search::try_again(const entry& known) {
  if (evaluator_->cost_of(known.scenario()) >
      std::min(time_left(), evaluator_->time_left(known.scenario()))) {
    return false;
  }
  entry& own = entry_for(known.scenario());
  const auto repeat = static_cast<int>(own.tried.trials.size());
  own.tried.trials.emplace_back(evaluator_->run(own.scenario(), search_draw)).repeat = repeat;
  rate_anew(own);
  return true;
}

std::optional<rating> search::rating_of(const std::optional<model::scenario>& candidate,
                                        bool observed) {
  constexpr std::size_t most_trials = 4;
  if (!candidate) {
    return std::nullopt;
  }
  try_new(*candidate);
  if (!by_identity_.contains(workloads::identity_without_window(*candidate))) {
    return std::nullopt;
  }
  entry& known = entry_for(*candidate);
  if (!std::exchange(known.is_weighed, true)) {
    while (!known.failed && known.tried.trials.size() < most_trials &&
           needs_another_trial(known.rating, rules_.fresh_time, known.tried.trials.size()) &&
           try_again(known)) {
    }
    if (!known.failed && observed) {
      known.tried.observed = evaluator_->observe(*candidate);
      rate_anew(known);
    }
    require_room(known.rating);
  }
  return known.failed ? std::nullopt : std::optional{known.rating};
}

void search::rule_out(const model::scenario& candidate) {
  if (const auto rated = rating_of(candidate); rated && rated->meets()) {
    entry_for(candidate).rating.count_as_missing(neediest_tenant(*rated));
  }
}

void search::reject(const model::scenario& candidate, rating fresh) {
  if (fresh.meets()) {
    fresh.count_as_missing(neediest_tenant(fresh));
  }
  entry& known = entry_for(candidate);
  // Short windows flattered this candidate, so they flatter those with no more room too.
  if (const std::size_t tenant = neediest_tenant(fresh);
      tenant < known.rating.tenants.size() && known.rating.tenants[tenant].strain > near_target) {
    rejected_strain_ = std::min(rejected_strain_, known.rating.tenants[tenant].strain.value_or(1));
    for (entry& each : entries_) {
      require_room(each.rating);
    }
  }
  known.tried.scenario = candidate;
  known.rating = std::move(fresh);
  known.failed = false;
  known.is_weighed = true;
}

std::vector<const search::entry*> search::ranked() const {
  std::vector<const entry*> all;
  for (const entry& each : entries_) {
    if (!each.failed &&
        each.scenario().tenants.size() == entries_.front().scenario().tenants.size()) {
      all.push_back(&each);
    }
  }
  std::ranges::stable_sort(all, &rating::beats, &entry::rating);
  return all;
}

const search::entry& search::best() const {
  std::vector<const entry*> leaders = ranked();
  const rating& top = leaders.front()->rating;
  const rating bar{
      .level = top.level,
      .merit = top.merit * (rules_.goal == tuning_goal::fewest && top.meets() ? 1 : 0.97)};
  std::erase_if(leaders, [&](const entry* each) { return bar.beats(each->rating); });
  return *std::ranges::min(leaders, {}, [&](const entry* each) {
    return changes_between(rules_.start ? *rules_.start : entries_.front().scenario(),
                           each->scenario())
        .size();
  });
}

search_result search::finish(const model::scenario& winner) {
  return {
      .winner = winner, .exhaustive = !ran_out_of_time_, .skipped = std::exchange(skipped_, {})};
}

void search::note_skipped(const skipped_step& step) {
  if (std::ranges::count(skipped_, step) == 0) {
    skipped_.push_back(step);
  }
}

}  // namespace cotenant::analysis
