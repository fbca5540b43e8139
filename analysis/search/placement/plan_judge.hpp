#pragma once

#include <map>
#include <mutex>

#include "analysis/search/placement/fleet.hpp"

namespace cotenant::analysis {

/// Says whether a plan can be deployed. It predicts each plan once, and lets measurements overrule
/// and correct its predictions. Several threads may ask at once.
class plan_judge {
 public:
  plan_judge(const fleet& asked, gpu_evaluator predict);

  [[nodiscard]] const fleet& asked() const { return *asked_; }

  /// The prediction, with the corrections so far.
  [[nodiscard]] gpu_figures figures_of(const gpu_plan& plan, double growth = 1);
  [[nodiscard]] bool passes(const gpu_plan& plan);
  [[nodiscard]] bool has_enough_cpus(std::size_t kind, const gpu_figures& figures) const;

  /// The plan passes from now on, unless it has also missed, or the fleet does not allow it.
  void note_pass(const gpu_plan& plan);
  /// The plan is ruled out, and each service that missed is predicted more cautiously in company.
  void note_miss(const gpu_plan& plan, const gpu_figures& measured);
  /// The plan with which this mix was measured to pass. Null if there is none.
  [[nodiscard]] const gpu_plan* proven_for(const mix& held) const;

  /// The effort of all predictions so far.
  [[nodiscard]] double effort_s() const { return static_cast<double>(effort_us_) / 1e6; }

 private:
  const fleet* asked_;
  gpu_evaluator predict_;
  std::mutex guard_;
  std::map<std::pair<gpu_plan, double>, gpu_figures> predicted_;
  std::int64_t effort_us_ = 0;    ///< Whole, so that its sum does not depend on the threads' order.
  std::vector<double> cautions_;  ///< By service: a factor on its strain.
  std::map<mix, gpu_plan> proven_;
  std::map<gpu_plan, gpu_figures> missed_;
};

}  // namespace cotenant::analysis
