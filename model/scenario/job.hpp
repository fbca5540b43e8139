#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/scenario/scenario.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

enum class worker_role : std::uint8_t { describe, measure, probe, timeline };
constexpr auto names_of(worker_role) { return names("describe", "measure", "probe", "timeline"); }

/// Where one worker runs.
struct placement {
  int tenant = 0;
  int rank = 0;  ///< Its number within the tenant.
  int device = 0;
  int visible_as = 0;  ///< The device's index for the worker, which a private MPS daemon changes.
  unit_set units;      ///< Empty for the whole device.
  int units_asked = 0;
  std::optional<int> site_units;  ///< The most that it can have, under a limit that the site set.
  bool units_shared = false;
};

/// Which measurements a probe makes.
enum class probe_depth : std::uint8_t { queues, ceilings, everything, turns };
constexpr auto names_of(probe_depth) { return names("queues", "ceilings", "everything", "turns"); }

/// What the launcher hands to the workers of one trial.
struct job {
  model::scenario scenario;
  std::vector<placement> workers;
  std::uint64_t seed = 0;
  probe_depth depth = probe_depth::queues;

  [[nodiscard]] model::settings settings_of(std::size_t worker) const {
    return scenario.settings_of(static_cast<std::size_t>(workers.at(worker).tenant));
  }
};

/// The seed of one trial's inputs and arrivals. Draw 0 is that of a counted trial; pilots and
/// searches take draws up to 15, so that what they choose is then measured on other arrivals.
constexpr std::uint64_t trial_seed(std::int64_t seed, int repeat, int draw = 0) {
  // Only 32 bits are the seed's, so its higher ones are folded in. Workers add their number, which
  // takes the lowest 12 bits.
  const auto bits = static_cast<std::uint64_t>(seed);
  return ((bits ^ ((bits >> 32U) * 0x9e3779b9U)) << 32U) +
         (static_cast<std::uint64_t>(repeat) << 16U) + (static_cast<std::uint64_t>(draw) << 12U);
}

COTENANT_DECLARE_JSON(placement)

}  // namespace cotenant::inline model
