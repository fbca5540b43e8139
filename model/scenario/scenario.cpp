#include "model/scenario/scenario.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "model/support/error.hpp"

namespace cotenant::inline model {

std::vector<model::settings> scenario::all_settings() const {
  std::vector<model::settings> all;
  all.reserve(tenants.size());
  for (const tenant& each : tenants) {
    all.push_back({common, each.settings});
  }
  return all;
}

void scenario::assign(std::size_t tenant, const model::settings& settings) {
  common = static_cast<const scenario_settings&>(settings);
  tenants.at(tenant).settings = static_cast<const tenant_settings&>(settings);
}

int scenario::worker_count() const {
  int count = 0;
  for (const tenant& each : tenants) {
    count += each.settings.procs;
  }
  return count;
}

std::optional<std::size_t> scenario::tenant_named(const std::string& name) const {
  const auto found = std::ranges::find(tenants, name, &tenant::name);
  return found == tenants.end() ? std::nullopt
                                : std::optional{static_cast<std::size_t>(found - tenants.begin())};
}

bool scenario::has_timetable() const {
  return std::ranges::any_of(tenants, [](const tenant& each) {
    return each.settings.replay || each.settings.start_delay.count() > 0;
  });
}

std::optional<std::size_t> scenario::tenant_seeking_rate() const {
  const auto found = std::ranges::find(tenants, rate_rule::most,
                                       [](const tenant& each) { return each.settings.rate.rule; });
  return found == tenants.end() ? std::nullopt
                                : std::optional{static_cast<std::size_t>(found - tenants.begin())};
}

nanoseconds time_to_replay(const trace_facts& trace, double rate, double times) {
  using namespace std::chrono_literals;
  const double seconds = times * static_cast<double>(trace.arrivals) / rate;
  require(seconds <= to_seconds(24h),
          fmt::format("replay: the trace would take {:.3g} hours, and a window lasts at most 24; "
                      "choose a part with --duration and --replay-from, or play it faster",
                      seconds / 3600));
  const nanoseconds step = rate < 100 ? nanoseconds{1ms} : 1us;
  return std::max<nanoseconds>(from_seconds(seconds) / step * step, 1ms);
}

model::scenario single_tenant(const model::settings& settings) {
  model::scenario scenario{.tenants = {{.name = std::string{only_tenant}}}};
  scenario.assign(0, settings);
  return scenario;
}

model::scenario lone_copy_of(const model::scenario& scenario, std::size_t tenant) {
  model::scenario lone = alone_of(scenario, tenant);
  if (lone.common.sharing != sharing_mode::mps_existing) {
    lone.common.sharing = sharing_mode::processes;
  }
  lone.tenants.front().settings.procs = 1;
  return lone;
}

model::scenario alone_of(const model::scenario& scenario, std::size_t tenant) {
  model::scenario alone{.common = scenario.common, .tenants = {scenario.tenants.at(tenant)}};
  tenant_settings& settings = alone.tenants.front().settings;
  settings.cus = {};
  settings.cu_masks.clear();
  settings.mps_percent = 100;
  settings.mps_priority = mps_level::normal;
  if (alone.common.under_mps() && settings.backend != backend_kind::cuda) {
    alone.common.sharing = sharing_mode::processes;
  }
  return alone;
}

}  // namespace cotenant::inline model
