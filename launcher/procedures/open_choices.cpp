#include <chrono>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

constexpr std::chrono::milliseconds choice_window{400};
constexpr std::chrono::milliseconds choice_warmup{100};

/// The QPS of pilots by their identity. They are kept so that a tenant makes the same choice alone
/// as beside others.
using pilot_results = std::map<std::string, std::optional<double>>;

/// A short trial of one tenant by itself. Null if it is refused or fails. If a failure recurs, the
/// point's own trial reports it.
std::optional<double> pilot_qps(worker_launcher& launcher, model::scenario alone,
                                const setting_changes& changes, pilot_results& measured) {
  model::settings settings = alone.settings_of(0);
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.changes_live) {
      spec.set(settings, {std::string{spec.default_text}});
    }
  }
  settings.replay.reset();
  settings.inputs = {};
  settings.duration = choice_window;
  settings.warmup = choice_warmup;
  try {
    for (const auto& [name, value] : changes) {
      workloads::setting_named(name).set(settings, {value});
    }
    alone.assign(0, settings);
    launcher.planner().admit(alone);
  } catch (const input_error&) {
    return std::nullopt;
  }
  const auto [entry, is_new] = measured.try_emplace(workloads::identity_of(alone));
  if (is_new) {
    trial_runner runner{launcher};
    const trial result = runner.finish(runner.measure({.scenario = alone, .label = "pilot"}));
    entry->second = result.error ? std::nullopt : std::optional{result.qps()};
  }
  return entry->second;
}

}  // namespace

nanoseconds expected_choosing_time(const model::scenario& scenario) {
  int pilots = 0;
  for (const model::settings& settings : scenario.all_settings()) {
    pilots += workloads::pilots_to_choose(settings).value_or(0);
  }
  return pilots * (expected_start_time(scenario, std::nullopt) + choice_warmup + choice_window);
}

void make_open_choices(const run_context& context, const std::vector<std::size_t>& points) {
  pilot_results pilots;
  for (const std::size_t index : points) {
    if (context.results().points[index].refusal) {
      continue;
    }
    const model::scenario planned = context.results().points[index].scenario;
    for (std::size_t tenant = 0; tenant < planned.tenants.size(); ++tenant) {
      const model::settings settings = planned.settings_of(tenant);
      if (!workloads::pilots_to_choose(settings)) {
        continue;
      }
      const device_info& device =
          context.launcher.devices().device(settings.backend, settings.devices.front());
      const auto ceilings = [&] { return ceilings_for(context, settings); };
      const auto alone = planned.tenants.size() == 1 ? planned : alone_of(planned, tenant);
      const auto pilot = [&](const setting_changes& changes) {
        return pilot_qps(context.launcher, alone, changes, pilots);
      };
      setting_changes chosen;
      try {
        chosen = workloads::workload_of(settings).chooser()->choose(
            settings, {.device = device, .ceilings = ceilings, .pilot = pilot});
      } catch (const std::runtime_error& error) {
        throw trial_failure(error.what());
      }
      context.journal.add(choices_record(index, tenant, chosen));
    }
  }
}

}  // namespace cotenant::launcher
