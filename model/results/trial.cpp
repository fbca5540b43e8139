#include "model/results/trial.hpp"

#include <cmath>

namespace cotenant::inline model {

bool worker_result::plausible() const {
  constexpr std::int64_t petabyte = 1LL << 50;
  const std::int64_t bytes = device_memory_bytes.value_or(0);
  const auto is_amount = [](double value) { return std::isfinite(value) && value >= 0; };
  return is_amount(queries) && is_amount(service.sum_s) && is_amount(service.sum_of_squares) &&
         is_amount(holdup.sum_s) && is_amount(holdup.sum_of_squares) && is_amount(carried_in_s) &&
         is_amount(delay_s) && is_amount(score.value_or(0)) &&
         (!tokens || is_amount(tokens->in_window)) &&
         (!group || (is_amount(group->working_s) && is_amount(group->unseen_s))) && bytes >= 0 &&
         bytes <= petabyte;
}

double trial::queries() const {
  double sum = 0;
  for (const auto& worker : workers) {
    sum += worker.queries;
  }
  return sum;
}

double trial::qps() const {
  double sum = 0;
  for (const auto& worker : workers) {
    sum += qps_of(worker);
  }
  return sum;
}

}  // namespace cotenant::inline model
