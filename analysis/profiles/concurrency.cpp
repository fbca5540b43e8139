#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "analysis/profiles/behaviour.hpp"
#include "analysis/profiles/fitting.hpp"

namespace cotenant::analysis {

void add_concurrency(behaviour& to, const profile& program) {
  std::map<int, const profiled_run*> runs;
  for (const profiled_run& each : program.runs) {
    if (each.given == program.runs.front().given) {
      runs[each.in_flight] = &each;
    }
  }
  if (runs.size() == 1) {
    return;
  }
  constexpr double nearly = 0.9;
  const double lone_qps = runs[1]->qps;
  const double most_qps = std::ranges::max(runs | std::views::values, {}, &profiled_run::qps)->qps;
  const double full_qps = nearly * most_qps;
  to.gain_from_crowding = most_qps / lone_qps;
  const behaviour alone = behaviour_alone(program, program.runs.front().given);
  for (auto known = runs.begin(); known->second->qps < full_qps; ++known) {
    const profiled_run& fewer = *known->second;
    const profiled_run& more = *std::next(known)->second;
    // A server whose requests have not slowed each other so far has slots, and now fills them.
    const bool has_slots = fewer.qps > nearly * fewer.in_flight * lone_qps &&
                           more.qps >= full_qps &&
                           (fewer.in_flight > 1 || more.qps > nearly * 2 * lone_qps);
    const int served = has_slots ? std::clamp(static_cast<int>(std::lround(more.qps / lone_qps)),
                                              fewer.in_flight + 1, more.in_flight)
                                 : more.in_flight;
    const double wanted_ns = alone.typical_ns_at(1e9 * served / more.qps);
    const double pace = solve(1e-3, 1e3, wanted_ns, [&](double each) {
      return time_alone_ns(alone.typical().steps, {program.device().units, served, each});
    });
    const simulation::query_load earlier = to.loads.back();
    for (int crowd = fewer.in_flight + 1; crowd <= served; ++crowd) {
      const double place =
          static_cast<double>(crowd - fewer.in_flight) / (served - fewer.in_flight);
      to.loads.push_back({std::lerp(earlier.pace, pace, place),
                          std::lerp(earlier.cores, more.cores / served, place)});
    }
  }
}

}  // namespace cotenant::analysis
