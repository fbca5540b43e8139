#include "analysis/prediction/ranges.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::analysis {

double speed_error(const circumstances& tenant) {
  const double loss = std::log(std::max(tenant.slowdown, 1.0));
  double error = 0;
  switch (tenant.contact) {
    case contact::time_slices:
      error = 0.065 + (0.03 * loss);
      break;
    case contact::shared_sms:
      error = 0.06 + (0.25 * loss);
      break;
    case contact::own_sms:
      error = 0.09 + (0.25 * loss);
      break;
    case contact::cpus:
      error = 0.05 + (0.15 * loss);
      break;
  }
  error += 0.08 * tenant.host_share;
  return std::exp(std::hypot(tenant.beyond_profile ? 2 * error : error, 2 * tenant.mean_error));
}

double tail_error(const circumstances& tenant) { return tenant.beyond_profile ? 1.5 : 1.15; }

}  // namespace cotenant::analysis
