#pragma once

#include <cstdint>
#include <optional>

#include "analysis/prediction/predictor.hpp"
#include "launcher/planning/launching/launch_plan.hpp"
#include "launcher/planning/tenant_inputs.hpp"
#include "launcher/supervision/inventory.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

/// Fits scenarios to this machine. Its functions throw input_error if one cannot run here.
class planner {
 public:
  explicit planner(inventory& devices);

  [[nodiscard]] tenant_inputs& inputs() { return inputs_; }

  /// Plans for another machine from now on, judging by its devices and memory. No worker may be
  /// started afterwards.
  void assume(const machine_info& machine);

  /// Settles `backend auto`, and checks all that can be checked without starting anything.
  void admit(model::scenario& scenario);

  /// Deals an admitted scenario's workers over the devices.
  [[nodiscard]] model::job place(const model::scenario& scenario, std::uint64_t seed = 0);
  [[nodiscard]] launch_plan plan(model::job job, worker_role role = worker_role::measure);

  /// Simulates an admitted scenario.
  [[nodiscard]] analysis::prediction predict(const model::scenario& scenario,
                                             const analysis::prediction_options& options);

 private:
  [[nodiscard]] analysis::prediction_request request_for(const model::job& job);
  [[nodiscard]] ipc::contract contract_in(const model::job& job, std::size_t tenant) const;
  [[nodiscard]] planned_worker plan_worker(const model::job& job, std::size_t worker,
                                           worker_role role);

  inventory* devices_;
  tenant_inputs inputs_;
  analysis::predictor predictor_;
  std::optional<std::int64_t> host_memory_bytes_;
};

}  // namespace cotenant::launcher
