#include "launcher/procedures/placing/placer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/runs/checks.hpp"
#include "analysis/search/in_parallel.hpp"
#include "analysis/search/placement/breaking_points.hpp"
#include "analysis/search/placement/cheapest_placement.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

using analysis::gpu_plan;
using analysis::numbered_plan;

/// Equal for the same mix on any device of its kind.
std::string mix_identity(model::scenario scenario) {
  for (tenant& each : scenario.tenants) {
    each.settings.devices = {0};
  }
  return workloads::identity_without_window(scenario);
}

class placer {
 public:
  placer(const run_context& context, fleet_planner& fleet)
      : context_(&context),
        fleet_(&fleet),
        judge_(fleet.asked(), std::bind_front(&fleet_planner::evaluate, &fleet)) {
    for (std::size_t index = 0; const point& each : context.results().points) {
      stored_.emplace(point_key(each), index++);
    }
  }

  /// Takes in the measurements of mixes that are still the same in everything.
  void learn_from(const results& earlier) {
    const auto has_profile = [&](const gpu_plan& plan, const analysis::seat& each) {
      const auto& forms = fleet_->asked().services[each.service].forms;
      return plan.kind < forms.size() && forms[plan.kind];
    };
    std::map<std::string, gpu_plan> unchanged;
    for (const point& each : earlier.points) {
      if (!each.scenario.common.is_predicted()) {
        if (const auto found = unchanged.find(analysis::twin_key(each.scenario));
            found != unchanged.end()) {
          learn_from(found->second, each);
        }
      } else if (const gpu_plan plan = fleet_->plan_of(earlier, each);
                 !plan.seats.empty() &&
                 std::ranges::all_of(plan.seats, std::bind_front(has_profile, plan)) &&
                 !judge_.figures_of(plan).seats.empty() &&
                 mix_identity(fleet_->to_predict(plan)) == mix_identity(each.scenario)) {
        unchanged[analysis::twin_key(each.scenario)] = plan;
      }
    }
  }

  void run(const std::optional<std::vector<numbered_plan>>& running) {
    constexpr int most_rounds = 6;
    std::vector<numbered_plan> gpus = running.value_or(std::vector<numbered_plan>{});
    say(fmt::format("Placing {}.", counted(std::ssize(fleet_->asked().services), "tenant")));
    for (int round = 1;; ++round) {
      const analysis::found_placement found = analysis::cheapest_placement(judge_, gpus);
      gpus = found.gpus;
      fleet_placement decided = placement_of(found);
      if (running) {
        decided.moved_replicas = analysis::moved_replicas(*running, gpus);
      }
      const std::map<gpu_plan, std::size_t> measured = add_measurements(decided, gpus);
      const bool is_recorded = measure(decided, measured);
      const std::size_t earlier_misses = missed_.size();
      bool has_failed = false;
      for (const auto& [plan, index] : measured) {
        learn_from(plan, context_->results().points[index]);
        has_failed |= context_->results().points[index].standing_failure() != nullptr;
      }
      // A part sees only some of the measurements, so it leaves the correction to --from.
      if (missed_.size() == earlier_misses || has_failed || round == most_rounds ||
          context_->results().runs.front().part) {
        if (!is_recorded) {
          context_->journal.add(placement_record(decided));
        }
        return;
      }
      say(fmt::format("{} missed, so the fleet is placed again.",
                      counted(static_cast<int>(missed_.size() - earlier_misses), "GPU")));
    }
  }

 private:
  static std::string point_key(const point& planned) {
    return fmt::format("{} {}", workloads::identity_of(planned.scenario),
                       planned.scenario.common.seed);
  }

  void say(const std::string& text) const {
    if (!context_->quiet) {
      print_message(text);
    }
  }

  void learn_from(const gpu_plan& plan, const point& measured) {
    if (measured.trials.empty() || measured.standing_failure() != nullptr) {
      return;
    }
    const analysis::gpu_figures figures = fleet_->figures_of(plan, measured);
    if (std::ranges::all_of(figures.seats, &analysis::seat_figures::meets)) {
      judge_.note_pass(plan);
    } else if (std::ranges::any_of(figures.seats, &analysis::seat_figures::is_likely_to_miss) &&
               missed_.insert(plan).second) {
      judge_.note_miss(plan, figures);
    }
  }

  /// The journal's point, which a resumed run may have already.
  std::size_t index_of(point wanted) {
    wanted.role = point_role::candidate;  // until a placement names it
    const auto [entry, is_new] =
        stored_.emplace(point_key(wanted), context_->results().points.size());
    if (is_new) {
      return context_->journal.add_point(wanted);
    }
    const std::size_t index = entry->second;
    const point& stored = context_->results().points[index];
    if (const auto method = method_record(index, stored.scenario, wanted.scenario)) {
      context_->journal.add(*method);
    }
    if (stored.repeats < wanted.repeats && stored.trials.empty()) {
      context_->journal.add(repeats_record(index, wanted.repeats, stored.piloted));
    }
    if (stored.refusal && !wanted.refusal) {
      context_->journal.add(admission_record(index));
    }
    return index;
  }

  std::vector<placed_tenant> tenants_on(const gpu_plan& plan, std::size_t gpu_count) {
    const double effort_s = std::clamp(30 / static_cast<double>(gpu_count), 0.3, 6.0);
    const analysis::gpu_figures figures = judge_.figures_of(plan);
    std::vector<placed_tenant> tenants;
    tenants.reserve(plan.seats.size());
    for (std::size_t index = 0; index < plan.seats.size(); ++index) {
      const analysis::seat_figures& seat = figures.seats.at(index);
      tenants.push_back({.load = seat.load,
                         .whole_rate = fleet_->asked().services[plan.seats[index].service].rate,
                         .alone_ms = seat.alone_ms,
                         .kernels_per_query = seat.kernels_per_query});
    }
    const double planned = 1 + fleet_->empty_placement().headroom;
    for (const auto& [index, point] : analysis::breaking_points(judge_, plan, effort_s)) {
      tenants[index].breaking_rate = tenants[index].whole_rate.value_or(0) * planned * point.growth;
      tenants[index].breaks_later = !point.is_reached;
    }
    return tenants;
  }

  /// Records the prediction of each GPU that has none yet.
  fleet_placement placement_of(const analysis::found_placement& found) {
    const auto distinct = analysis::set_of(found.gpus, &numbered_plan::plan);
    const auto plans =
        analysis::filtered(std::vector(distinct.begin(), distinct.end()),
                           [&](const gpu_plan& each) { return !predicted_.contains(each); });
    std::vector<point> points(plans.size());
    std::vector<placed_gpu> gpus(plans.size());
    analysis::in_parallel(plans.size(), [&](std::size_t index) {
      points[index] = {.scenario = fleet_->to_predict(plans[index]), .repeats = 1};
      points[index].trials = {fleet_->predict(points[index].scenario).trial};
      gpus[index] = {.kind = fleet_->asked().kinds[plans[index].kind].name,
                     .tenants = tenants_on(plans[index], distinct.size())};
    });
    for (std::size_t index = 0; index < plans.size(); ++index) {
      gpus[index].point = index_of(points[index]);
      if (!context_->results().points[gpus[index].point].has_measured(0)) {
        context_->journal.add(trial_record(gpus[index].point, points[index].trials.front()));
      }
      predicted_[plans[index]] = gpus[index];
    }
    fleet_placement decided = fleet_->empty_placement();
    for (const auto& [number, plan] : found.gpus) {
      decided.gpus.emplace_back(predicted_.at(plan)).number = number;
    }
    decided.unplaced = found.unplaced;
    decided.dedicated_counts = found.dedicated_counts;
    decided.lower_bound = std::min(found.lower_bound, static_cast<int>(found.gpus.size()));
    decided.corrections = static_cast<int>(missed_.size());
    return decided;
  }

  /// Adds a point for each distinct mix that falls to this part, and whose card is at hand.
  std::map<gpu_plan, std::size_t> add_measurements(fleet_placement& to,
                                                   const std::vector<numbered_plan>& gpus) {
    const study_part part = context_->results().runs.front().part.value_or(study_part{});
    std::map<gpu_plan, int> turns;
    std::map<gpu_plan, std::size_t> points;
    for (std::size_t place = 0; place < gpus.size(); ++place) {
      const gpu_plan& plan = gpus[place].plan;
      const int turn = turns.emplace(plan, turns.size()).first->second;
      if (fleet_->can_measure(plan.kind) &&
          (part.whole_study || turn % part.count == part.number - 1)) {
        to.gpus[place].measured_point = points[plan] = index_of(fleet_->to_measure(plan));
      }
    }
    return points;
  }

  /// Records the placement first, so that a run which is cut short has it. False if all was
  /// measured before, and nothing is recorded: a resumed run must not go back to a placement that
  /// it has left.
  bool measure(const fleet_placement& decided, const std::map<gpu_plan, std::size_t>& points) {
    const auto open =
        analysis::filtered(analysis::mapped(points, [](const auto& each) { return each.second; }),
                           [&](std::size_t index) {
                             const point& own = context_->results().points[index];
                             return !own.has_measured(own.repeats - 1);
                           });
    if (!open.empty()) {
      context_->journal.add(placement_record(decided));
      say(fmt::format("Measuring {} of {}.", open.size(),
                      counted(std::ssize(decided.gpus), "GPU")));
      measure_points(*context_, open);
    }
    return !open.empty();
  }

  const run_context* context_;
  fleet_planner* fleet_;
  analysis::plan_judge judge_;
  std::map<std::string, std::size_t> stored_;
  std::map<gpu_plan, placed_gpu> predicted_;
  std::set<gpu_plan> missed_;
};

}  // namespace

void place_fleet(const run_context& context, fleet_planner& fleet,
                 const std::vector<results>& earlier) {
  placer placing{context, fleet};
  for (const results& each : earlier) {
    placing.learn_from(each);
  }
  if (earlier.empty()) {
    placing.run(std::nullopt);
    return;
  }
  const results& running = earlier.front();
  placing.run(analysis::mapped(
      running.runs.front().placement.value_or(fleet_placement{}).gpus, [&](const placed_gpu& gpu) {
        return numbered_plan{gpu.number, fleet.plan_of(running, running.points[gpu.point])};
      }));
}

}  // namespace cotenant::launcher
