#include "launcher/planning/default_window.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

nanoseconds time_to_replay(const trace_facts& trace, double rate, double times) {
  using namespace std::chrono_literals;
  const double seconds = times * static_cast<double>(trace.arrivals) / rate;
  require(seconds <= to_seconds(24h),
          fmt::format("replay: the trace would take {:.3g} hours, and a window lasts at most 24; "
                      "give a --duration for its start, or play it faster",
                      seconds / 3600));
  const nanoseconds step = rate < 100 ? nanoseconds{1ms} : 1us;
  return std::max<nanoseconds>(from_seconds(seconds) / step * step, 1ms);
}

nanoseconds default_duration(const model::scenario& scenario) {
  nanoseconds usual{};
  nanoseconds replayed{};
  for (const tenant& each : scenario.tenants) {
    const tenant_settings& settings = each.settings;
    if (const auto rate = settings.fixed_rate(); rate && *rate > 0 && settings.inputs.trace) {
      replayed =
          std::max(replayed, settings.start_delay + time_to_replay(*settings.inputs.trace, *rate));
    }
    usual = std::max(usual,
                     workloads::traits_of(settings).holds_window_open
                         ? nanoseconds{std::chrono::milliseconds{1}}
                         : settings.start_delay + workloads::traits_of(settings).duration.value_or(
                                                      scenario.common.duration));
  }
  return std::min<nanoseconds>(replayed.count() > 0 ? replayed : usual, std::chrono::hours{24});
}

}  // namespace cotenant::launcher
