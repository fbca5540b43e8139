#pragma once

#include "launcher/procedures/placing/fleet_planner.hpp"
#include "launcher/procedures/procedures.hpp"

namespace cotenant::launcher {

/// Places a fleet, and records the placement with a predicted point for each distinct GPU. It
/// measures those whose cards are at hand, and places again after a miss.
///
/// It moves as few replicas as it can from the first of the `earlier` placements, and learns from
/// what any of them measured.
void place_fleet(const run_context& context, fleet_planner& fleet,
                 const std::vector<results>& earlier);

}  // namespace cotenant::launcher
