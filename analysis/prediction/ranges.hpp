#pragma once

// How far predictions have been from measurements. docs/predicting.md gives the method.

#include <cstdint>
#include <optional>

#include "model/results/prediction.hpp"

namespace cotenant::analysis {

/// How a tenant meets its neighbours, which decides how well that is predicted.
enum class contact : std::uint8_t { time_slices, side_by_side, cpus };

/// What a tenant's error depends on.
struct circumstances {
  analysis::contact contact{};
  double slowdown = 1;    ///< Its queries' predicted time, over their time alone.
  double host_share = 0;  ///< The part of a query alone in which the device has none of its work.
  double mean_error = 0;  ///< The standard error of its profile's speed, as a share of that.
  std::optional<extrapolation> beyond_profile;
};

/// The least and the greatest factor by which the time of a query may differ from the predicted
/// one.
struct pace_range {
  double fast = 1;
  double slow = 1;
};

pace_range pace_range_of(const circumstances& tenant);

/// The factor by which the tail of its latency may be longer or shorter than that pace makes it.
double tail_error(const circumstances& tenant);

}  // namespace cotenant::analysis
