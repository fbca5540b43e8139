#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "model/support/names.hpp"

namespace cotenant::inline model {

/// The factors on a predicted figure between which the measured one is likely to lie.
struct error_band {
  double low = 1;
  std::optional<double> high = 1;  ///< Null if it may have no end.
};

/// Why a prediction is less sure than usual.
enum class extrapolation : std::uint8_t {
  fewer_sms,
  overlapping_requests,
  crowded_cpus,
  several_streams,
  no_antagonist
};
constexpr auto names_of(extrapolation) {
  return names("fewer-sms", "overlapping-requests", "crowded-cpus", "several-streams",
               "no-antagonist");
}

/// How far one tenant's figures in a predicted trial can be trusted.
struct tenant_prediction {
  error_band qps;
  error_band latency;
  std::optional<bool> keeps_up;  ///< Null if the range holds both, and in a closed loop.
  std::optional<extrapolation> widened_for;
};

COTENANT_DECLARE_JSON(error_band, tenant_prediction)

}  // namespace cotenant::inline model
