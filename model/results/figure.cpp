#include "model/results/figure.hpp"

namespace cotenant::inline model {

double tenant_trial::qps() const {
  double sum = 0;
  for (const worker_result& worker : workers) {
    sum += trial.qps_of(worker);
  }
  return sum;
}

latency_histogram tenant_trial::latency() const {
  latency_histogram merged;
  for (const worker_result& worker : workers) {
    merged.merge(worker.latency);
  }
  return merged;
}

}  // namespace cotenant::inline model
