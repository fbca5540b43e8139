#include "analysis/prediction/ranges.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::analysis {
namespace {

/// The logarithm of an error, which grows with that of the predicted slowdown.
struct growing_error {
  double alone = 0;
  double by_loss = 0;
};

struct two_sided_error {
  growing_error slower;
  growing_error faster;
};

/// A neighbour can do harm that was not foreseen, but can spare a tenant only what was.
two_sided_error error_of(contact kind) {
  switch (kind) {
    case contact::time_slices:
      return {.slower = {0.08, 0.01}, .faster = {0.04, 0.04}};
    case contact::side_by_side:
      return {.slower = {0.125, 0.11}, .faster = {0.07, 0.18}};
    case contact::cpus:
      break;
  }
  return {.slower = {0.13, 0.15}, .faster = {0.13, 0.15}};
}

}  // namespace

pace_range pace_range_of(const circumstances& tenant) {
  // The speed of a program's host code varies between machines, and between starts.
  const double by_host = tenant.contact == contact::cpus ? 0 : 0.3 * tenant.host_share;
  const double loss = std::log(std::max(tenant.slowdown, 1.0));
  const auto factor = [&](growing_error side) {
    const double error =
        std::hypot(side.alone + (side.by_loss * loss), by_host, 2 * tenant.mean_error);
    return std::exp(tenant.beyond_profile ? 2 * error : error);
  };
  const auto [slower, faster] = error_of(tenant.contact);
  return {.fast = 1 / factor(faster), .slow = factor(slower)};
}

double tail_error(const circumstances& tenant) { return tenant.beyond_profile ? 1.5 : 1.15; }

}  // namespace cotenant::analysis
