#pragma once

#include <mutex>

#include "analysis/search/placement/fleet.hpp"
#include "launcher/planning/fleet_cards.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::launcher {

/// Joins a fleet file to the search for its placement: it turns the search's plans into scenarios,
/// and predicts them. Several threads may predict at once.
class fleet_planner : public immovable {
 public:
  /// With `measures`, it looks for each kind's card on this machine. Throws input_error.
  fleet_planner(fleet_file file, export_target target, worker_launcher& launcher, bool measures);

  [[nodiscard]] const analysis::fleet& asked() const { return asked_; }
  /// A placement of no GPUs yet.
  [[nodiscard]] fleet_placement empty_placement() const;
  /// Each tenant alone on each kind, as points to predict. The header has the kinds' devices.
  [[nodiscard]] const results& tenants_alone() const { return alone_; }

  /// The plan that a stored point runs, without the tenants that the fleet no longer has. If it no
  /// longer has the card, the kind is one past the last.
  [[nodiscard]] analysis::gpu_plan plan_of(const results& file, const point& stored) const;

  [[nodiscard]] bool can_measure(std::size_t kind) const { return at_hand_.contains(kind); }
  /// The point that measures a plan here. It has a refusal if it cannot run.
  [[nodiscard]] point to_measure(const analysis::gpu_plan& plan);
  /// Throws input_error if the plan cannot run.
  [[nodiscard]] model::scenario to_predict(const analysis::gpu_plan& plan, double growth = 1);
  [[nodiscard]] analysis::prediction predict(const model::scenario& scenario, double effort = 1);

  /// A gpu_evaluator.
  [[nodiscard]] analysis::gpu_figures evaluate(const analysis::gpu_plan& plan, double growth);
  /// For a point that has figures, and runs this plan.
  [[nodiscard]] analysis::gpu_figures figures_of(const analysis::gpu_plan& plan, const point& run);

 private:
  void find_devices(bool measures);
  void add_service(std::size_t tenant);
  [[nodiscard]] choice_list choices_of(const analysis::gpu_plan& plan, const analysis::seat& own,
                                       double growth) const;
  [[nodiscard]] study study_of(const analysis::gpu_plan& plan, double growth,
                               figure_source source) const;

  fleet_file file_;
  export_target target_;
  worker_launcher* launcher_;
  inventory assumed_devices_;
  launcher::planner predicting_;
  std::mutex guard_;
  std::vector<fleet_card> cards_;
  std::set<std::size_t> at_hand_;
  analysis::fleet asked_;
  results alone_;
};

}  // namespace cotenant::launcher
