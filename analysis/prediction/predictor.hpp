#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/prediction/simulated_window.hpp"
#include "analysis/profiles/behaviour.hpp"
#include "ipc/contract.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::analysis {

/// The queries that a tenant needs for its figures.
double least_queries_of(const tenant_settings& settings);

struct prediction_options {
  bool observes = false;
  double effort = 1;  ///< A factor on the length of a window that the predictor chooses.
  std::optional<std::uint64_t> seed;  ///< Of the arrivals, if not those of the first trial.
  /// Called now and then in a long simulation, which it may end by throwing.
  std::function<void()> keep_going;
};

/// What is to be predicted: the same plan that a trial would run.
struct prediction_request : prediction_options {
  model::job job;
  std::vector<ipc::contract> contracts;  ///< By tenant.
  std::vector<const profile*> profiles;  ///< By tenant.
};

/// The same records as a measured trial and its observed window leave.
struct prediction {
  model::trial trial;
  std::vector<tenant_observation> observed;  ///< Empty unless it was asked for.
  model::timeline timeline;
  std::uint64_t events = 0;
};

/// Predicts trials from profiles, which must outlive it. Several threads may use it at once.
class predictor {
 public:
  /// Throws input_error if the profiles do not cover the request, or its workers do not fit.
  void check(const prediction_request& request);

  [[nodiscard]] prediction predict(const prediction_request& request);

 private:
  [[nodiscard]] mix_plan mix_of(const prediction_request& request);

  std::mutex guard_;
  std::map<std::pair<const profile*, grant>, behaviour> behaviours_;
};

}  // namespace cotenant::analysis
