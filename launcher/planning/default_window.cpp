#include "launcher/planning/default_window.hpp"

#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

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
