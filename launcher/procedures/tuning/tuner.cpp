#include "launcher/procedures/tuning/tuner.hpp"

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/procedures/sweep.hpp"
#include "launcher/procedures/tuning/search.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/system/messages.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

std::size_t add_point(journal& record, const point& planned) {
  const std::size_t index = record.contents().points.size();
  record.add(point_record(index, planned));
  return index;
}

class machine_ground final : public proving_ground {
 public:
  machine_ground(rig& machine, journal& record, settings start, time_budget& budget, bool quiet)
      : machine_(&machine),
        record_(&record),
        start_(std::move(start)),
        budget_(&budget),
        quiet_(quiet) {}

  bool admits(const settings& candidate) override {
    try {
      scenario whole = single_tenant(candidate);
      machine_->admit(whole);
      return true;
    } catch (const input_error&) {
      return false;
    }
  }

  std::optional<standing> measure(const settings& candidate) override {
    const std::size_t index = point_of(candidate);
    const point& tried = record_->contents().points[index];
    const instant began = now();
    const trial measured = run_trial(index);
    record_->add(trial_record(index, measured));
    const auto figures = standing_of(summarise(tried, record_->contents().machine_of(tried)));
    const nanoseconds windows = tried.whole.common().warmup + tried.whole.common().duration;
    budget_->charge(candidate, std::max<nanoseconds>(now() - began - windows, {}),
                    figures ? figures->qps : 0);
    if (!figures) {
      tell(fmt::format("launcher: a trial failed at {}: {}", label_of(candidate),
                       measured.error.value_or("")));
    } else if (!quiet_) {
      tell(fmt::format("[{:3.0f} s] {} QPS, p99 {} ms: {}", to_seconds(budget_->spent()),
                       rounded_text(figures->qps), rounded_text(figures->p99_ms),
                       label_of(candidate)));
    }
    return figures;
  }

  [[nodiscard]] nanoseconds cost_of(const settings& candidate) const override {
    return budget_->search_trial_cost(candidate);
  }

  [[nodiscard]] nanoseconds time_left(const settings& winner) const override {
    return budget_->left_for_searching(winner);
  }

  /// Its point, which is added on first use.
  std::size_t point_of(const settings& candidate) {
    const auto [entry, is_new] = points_.try_emplace(identity_of(single_tenant(candidate)));
    if (is_new) {
      entry->second =
          add_point(*record_, {.role = point_role::candidate,
                               .whole = single_tenant(budget_->for_searching(candidate)),
                               .repeats = 1});
    }
    return entry->second;
  }

 private:
  trial run_trial(std::size_t index) {
    const point& tried = record_->contents().points[index];
    const auto repeat = static_cast<int>(tried.trials.size());
    try {
      choose_slices(*machine_, *record_, {index});
    } catch (const trial_failure& failure) {
      return {.repeat = repeat, .error = failure.what()};
    }
    return measure_trial(*machine_, tried.as_run(), repeat);
  }

  [[nodiscard]] std::string label_of(const settings& candidate) const {
    std::vector<std::string> changes;
    for (const setting_spec& spec : setting_table()) {
      if (spec.get(candidate) != spec.get(start_)) {
        changes.push_back(fmt::format("{} {}", spec.name, spec.display(candidate)));
      }
    }
    return changes.empty() ? "the start" : joined(changes, ", ");
  }

  rig* machine_;
  journal* record_;
  settings start_;
  time_budget* budget_;
  bool quiet_;
  std::map<std::string, std::size_t> points_;
};

}  // namespace

void tune(rig& machine, journal& record, const search_space& space, time_budget& budget,
          bool with_probes, bool quiet) {
  machine_ground ground{machine, record, space.start(), budget, quiet};
  if (with_probes) {
    probe_for_points(machine, record, {ground.point_of(space.start())});
  }
  const search_result found = search_best(space, ground);

  const int repeats = budget.confirming_repeats(found.winner);
  const auto add_arm = [&](const std::string& name, settings values) {
    values.repeats = repeats;
    return add_point(record, {.case_name = name,
                              .whole = single_tenant(budget.for_confirming(std::move(values))),
                              .repeats = repeats});
  };
  const bool improved =
      identity_of(single_tenant(found.winner)) != identity_of(single_tenant(space.start()));
  const std::vector arms{add_arm("start", space.start()),
                         add_arm(improved ? "tuned" : "start again", found.winner)};
  record.add(
      comparison_record({.baseline = arms[0], .candidate = arms[1], .by = std::string{by_tuning}}));
  if (with_probes) {
    probe_for_points(machine, record, arms);
  }
  const instant began = now();
  measure_points(machine, record, arms, quiet);
  if (const settings confirmed = budget.for_confirming(space.start()); confirmed.own_program()) {
    budget.excuse(std::max<nanoseconds>(
        now() - began - 2 * repeats * (confirmed.warmup + confirmed.duration), {}));
  }
  record.add(search_record({.settings = space.searched(),
                            .budget_s = to_seconds(budget.whole()),
                            .spent_s = to_seconds(budget.spent()),
                            .exhaustive = found.exhaustive}));
}

}  // namespace cotenant
