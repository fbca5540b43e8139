#include "launcher/procedures/sweep.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/rate_search.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

constexpr int most_piloted_repeats = 50;

class trial_series {
 public:
  trial_series(rig& machine, journal& record, bool quiet)
      : machine_(&machine), record_(&record), shape_(design_of(record.contents())), quiet_(quiet) {}

  /// Failures are recorded; each success goes to `keep`.
  void run(const std::string& noun, const std::vector<trial_slot>& slots,
           const std::function<void(std::size_t, trial)>& keep) {
    const auto& points = record_->contents().points;
    nanoseconds expected{};
    for (const trial_slot& slot : slots) {
      expected += expected_trial_time(points[slot.point].whole);
    }
    progress shown{noun, slots.size(), expected, quiet_};
    for (const trial_slot& slot : slots) {
      const point& planned = points[slot.point];
      const std::string label = planned.role == point_role::main
                                    ? shape_.label(slot.point)
                                    : std::string{name_of(planned.role)};
      if (planned.whole.tenant_seeking_rate() && !planned.found_rate) {
        failed_.insert(slot.point);  // its search did
      }
      if (failed_.contains(slot.point)) {
        continue;
      }
      shown.begin_step(label, expected_trial_time(planned.whole));
      trial measured = measure_trial(*machine_, planned.as_run(), slot.repeat);
      if (!measured.error) {
        keep(slot.point, std::move(measured));
        continue;
      }
      shown.remark("launcher: a trial failed" + (label.empty() ? "" : " at " + label) + ": " +
                   *measured.error);
      failed_.insert(slot.point);
      record_->add(trial_record(slot.point, measured));
    }
  }

  [[nodiscard]] bool failed(std::size_t point) const { return failed_.contains(point); }

 private:
  rig* machine_;
  journal* record_;
  design shape_;
  bool quiet_;
  std::set<std::size_t> failed_;
};

int repeats_from_pilot(const point& pilot, const machine_info& machine) {
  const settings& common = pilot.whole.common();
  int repeats = common.repeats;
  for (const group_summary& group : summarise(pilot, machine).tenants) {
    if (group.qps) {
      repeats = std::max(
          repeats, repeats_for_precision(*group.qps, common.target_ci_percent.value_or(0) / 100,
                                         most_piloted_repeats));
    }
  }
  return repeats;
}

/// The pilot's trials are discarded: stopping when the counted ones look good would bias them.
void run_pilots(trial_series& series, journal& record, std::vector<std::size_t> points) {
  const results& planned = record.contents();
  std::erase_if(points, [&](std::size_t index) {
    const point& each = planned.points[index];
    return each.refusal || each.piloted || !each.whole.common().target_ci_percent;
  });
  results pilots{.points = std::vector<point>(planned.points.size())};
  for (const std::size_t index : points) {
    pilots.points[index] = {.whole = planned.points[index].whole, .repeats = pilot_trials};
  }
  series.run("pilot", missing_trials(pilots, points), [&](std::size_t index, trial measured) {
    pilots.points[index].trials.push_back(std::move(measured));
  });
  for (const std::size_t index : points) {
    if (!series.failed(index)) {
      record.add(repeats_record(
          index, repeats_from_pilot(pilots.points[index], planned.runs.front().machine), true));
    }
  }
}

}  // namespace

std::vector<trial_slot> missing_trials(const results& so_far,
                                       const std::vector<std::size_t>& points) {
  if (points.empty()) {
    return {};
  }
  std::mt19937_64 random{
      static_cast<std::uint64_t>(so_far.points[points.front()].whole.common().seed)};
  std::vector<trial_slot> slots;
  std::vector<std::size_t> round = points;
  for (int repeat = 0; !round.empty(); ++repeat) {
    std::erase_if(round, [&](std::size_t index) {
      return so_far.points[index].refusal || repeat >= so_far.points[index].repeats;
    });
    std::ranges::shuffle(round, random);
    for (const std::size_t index : round) {
      if (!so_far.points[index].has_measured(repeat)) {
        slots.push_back({.point = index, .repeat = repeat});
      }
    }
  }
  return slots;
}

void measure_points(rig& machine, journal& record, const std::vector<std::size_t>& points,
                    bool quiet) {
  choose_slices(machine, record, points);
  search_rates(machine, record, points, quiet);
  trial_series series{machine, record, quiet};
  run_pilots(series, record, points);
  series.run(
      "trial", missing_trials(record.contents(), points),
      [&](std::size_t index, const trial& measured) { record.add(trial_record(index, measured)); });
}

}  // namespace cotenant
