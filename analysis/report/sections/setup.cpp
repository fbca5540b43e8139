#include <algorithm>
#include <cstddef>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/command_lines.hpp"
#include "analysis/runs/joining/run_identity.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// Empty unless the setting has a gloss, and the tenants that it is about agree in that.
std::string gloss_of(const dimension& setting, const model::scenario& scenario) {
  if (setting.spec->gloss == nullptr) {
    return "";
  }
  std::set<std::string> glosses;
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    const model::settings settings = scenario.settings_of(tenant);
    if ((setting.tenant.empty() || setting.tenant == scenario.tenants[tenant].name) &&
        setting.spec->applies(settings)) {
      glosses.insert(setting.spec->gloss(settings));
    }
  }
  return glosses.size() == 1 ? *glosses.begin() : "";
}

/// `points` are those that have these settings in common.
std::string settings_text(const analysis::report& report, const std::vector<dimension>& settings,
                          const std::vector<std::size_t>& points, bool with_defaults) {
  const std::size_t point = points.front();
  std::vector<std::string> parts;
  for (const dimension& each : settings) {
    if (each.values[point] == not_applicable ||
        (!with_defaults && each.values[point] == each.spec->default_text)) {
      continue;
    }
    parts.push_back(named_value(each, point));
    const auto gloss_at = [&](std::size_t index) {
      return gloss_of(each, report.points[index].scenario());
    };
    if (const std::string gloss = gloss_at(point);
        !gloss.empty() && std::ranges::all_of(points, [&](std::size_t other) {
          return each.values[other] == not_applicable || gloss_at(other) == gloss;
        })) {
      parts.back() += " (" + gloss + ')';
    }
  }
  return parts.empty() ? "the defaults" : joined(parts, ", ");
}

std::string method_text(const analysis::report& report) {
  bool verified = true;
  std::set<std::size_t> trials;
  std::set<nanoseconds> durations;
  std::set<nanoseconds> warmups;
  for (const std::size_t index : report.measured_points()) {
    const point_summary& summary = report.points[index];
    if (summary.is_predicted()) {
      continue;
    }
    verified &= summary.trials.front()->verified;
    const scenario_settings& asked = summary.scenario().common;
    const bool is_measured = workloads::has_open_ended_window(summary.scenario()) ||
                             asked.duration.grows || summary.scenario().tenant_seeking_rate();
    const auto rounded = [](double seconds) -> nanoseconds {
      return from_seconds(parse_number(fmt::format("{:.3g}", seconds)));
    };
    trials.insert(summary.trials.size());
    for (const trial* each : summary.trials) {
      durations.insert(is_measured ? rounded(each->window_s) : from_seconds(each->window_s));
      warmups.insert(asked.warmup.grows ? rounded(each->warmup_s) : nanoseconds{asked.warmup});
    }
  }
  if (trials.empty()) {
    return "none completed";
  }
  const auto time_text = [](nanoseconds time) {
    return time > std::chrono::seconds{1} && time % std::chrono::seconds{1} != nanoseconds{}
               ? fmt::format("{:g}s", to_seconds(time))
               : duration_text(time);
  };
  const auto span = [](const auto& values, auto text) {
    return values.size() == 1 ? text(*values.begin())
                              : text(*values.begin()) + " to " + text(*values.rbegin());
  };
  return fmt::format("{}{}, each a window of {} after {} of warm-up; results {}",
                     span(trials, [](std::size_t count) { return std::to_string(count); }),
                     report.design.points.size() > 1 ? " per point" : "",
                     span(durations, time_text), span(warmups, time_text),
                     verified ? "verified" : "unverified");
}

/// Which part of its trace a tenant plays, and how often.
std::string played_text(const trace_facts& played, const model::settings& settings) {
  std::string text = fmt::format(
      "{}{} in {} s",
      played.all_arrivals > played.arrivals ? fmt::format("{} of its ", played.arrivals) : "",
      counted(static_cast<std::int64_t>(std::max(played.all_arrivals, played.arrivals)), "arrival"),
      rounded_text(played.length_s));
  if (played.from_s != 0) {
    text += fmt::format(", from {} {} its start",
                        duration_text(std::chrono::round<std::chrono::milliseconds>(
                            from_seconds(std::abs(played.from_s)))),
                        played.from_s > 0 ? "after" : "before");
  }
  const double times = to_seconds(settings.duration - settings.start_delay) *
                       settings.fixed_rate().value_or(0) / played.mean_rate() /
                       (played.length_s + played.pause_s);
  return times > 1.05 ? text + ", repeated to fill the window" : text;
}

/// What a query is where that needs saying, and the files that were read.
void add_tenant_facts(fact_list& facts, const analysis::report& report) {
  const auto add = [&](const std::pair<std::string, std::string>& fact) {
    if (std::ranges::count(facts.items, fact) == 0) {
      facts.items.push_back(fact);
    }
  };
  for (const std::size_t index : report.design.points) {
    const std::vector<tenant>& tenants = report.points[index].scenario().tenants;
    first_seen_map<std::string_view, std::vector<std::string>> by_meaning;
    for (const auto& [name, settings] : tenants) {
      by_meaning[workloads::query_of({{}, settings}).meaning].push_back(name);
    }
    for (const auto& [meaning, names] : by_meaning.entries()) {
      if (!meaning.empty()) {
        add({"Query",
             fmt::format("{}{}", names.size() < tenants.size() ? and_list(names) + ": " : "",
                         meaning)});
      }
    }
    for (const auto& [name, settings] : tenants) {
      if (const auto& trace = settings.inputs.trace) {
        add({"Trace",
             fmt::format("{}: {}, {}", settings.replay.value_or(""),
                         played_text(*trace, {report.points[index].scenario().common, settings}),
                         settings.inputs.checksums.at("replay"))});
      }
    }
  }
}

/// Whether every tenant is an external server, whose device cotenant does not know.
bool is_all_external(const model::results& results) {
  return !results.points.empty() && std::ranges::all_of(results.points, [](const point& each) {
    return std::ranges::all_of(each.scenario.tenants, [](const tenant& one) {
      return workloads::traits_of(one.settings).is_external;
    });
  });
}

}  // namespace

std::string device_text(const device_info& device) {
  if (device.backend == backend_kind::host) {
    return fmt::format("{} (host), {}; these are CPU figures, not a GPU's", device.name,
                       counted(device.units, "CPU"));
  }
  return fmt::format("{} ({}), {} units, {}, driver {}", device.name, device.label(), device.units,
                     bytes_text(static_cast<double>(device.memory_bytes)), device.driver);
}

fact_list setup_facts(const analysis::report& report) {
  const analysis::design& design = report.design;
  const auto& runs = report.source->runs;
  fact_list facts;
  std::set<std::string> seen;
  for (const run_header& run : runs) {
    for (const device_info& device : run.machine.devices) {
      const auto text =
          (design.find(run_dimension) != nullptr ? run.source + ": " : "") + device_text(device);
      if (seen.insert(text).second && !is_all_external(*report.source)) {
        facts.items.emplace_back("Device", text);
      }
    }
  }
  if (runs.size() == 2 && design.find(run_dimension) != nullptr) {
    const auto differences = differences_between(sheet_of(runs[0]), sheet_of(runs[1]));
    facts.items.emplace_back("Changed", differences.empty() ? "nothing between the two machines"
                                                            : joined(differences, "; "));
  }
  if (design.points.empty()) {
    return facts;
  }
  facts.items.emplace_back("Settings", settings_text(report, design.shared, design.points, true));
  if (const dimension* cases = design.find(case_dimension);
      cases != nullptr && !design.by_case.empty()) {
    std::set<std::string> named;
    for (const std::size_t index : design.points) {
      if (named.insert(cases->values[index]).second) {
        facts.items.emplace_back("Case", cases->values[index] + ": " +
                                             settings_text(report, design.by_case, {index}, false));
      }
    }
  }
  add_tenant_facts(facts, report);
  if (!report.is_all_predicted()) {
    facts.items.emplace_back("Trials", method_text(report));
  }
  return facts;
}

std::vector<block> provenance_of(const model::results& results) {
  std::vector<block> blocks;
  for (const run_header& run : results.runs) {
    const machine_info& machine = run.machine;
    fact_list facts{
        {{"Machine", fmt::format("{}: {}, {}, {} of memory", machine.hostname, machine.system,
                                 counted(machine.cpus, "CPU"),
                                 bytes_text(static_cast<double>(machine.memory_bytes)))}}};
    for (const device_info& device : machine.devices) {
      facts.items.emplace_back("Device",
                               fmt::format("{}, runtime {}", device_text(device), device.runtime));
    }
    for (const auto& [name, value] : machine.environment) {
      facts.items.emplace_back("Environment", fmt::format("{}={}", name, value));
    }
    const auto is_measured = [&](const point& each) {
      return &results.runs[each.run] == &run && !each.scenario.common.is_predicted();
    };
    facts.items.emplace_back(
        results.points.empty() || std::ranges::any_of(results.points, is_measured) ? "Measured"
                                                                                   : "Predicted",
        fmt::format("{} by cotenant {}", run.started, run.version));
    blocks.emplace_back(std::move(facts));
    blocks.emplace_back(command_line{shell_line(reproducing(run.command))});
  }
  return blocks;
}

document devices_document(const std::vector<backend_status>& backends) {
  table devices{.columns = {{"device", false},
                            {"name", false},
                            {"architecture", false},
                            {"units"},
                            {"mask step"},
                            {"memory"},
                            {"driver", false},
                            {"id", false}}};
  fact_list missing;
  for (const backend_status& status : backends) {
    for (const device_info& each : status.devices) {
      devices.rows.push_back(
          {each.label(), each.name + (each.exclusive ? " (exclusive mode)" : ""), each.architecture,
           std::to_string(each.units),
           each.mask_granularity ? std::to_string(*each.mask_granularity) : "no masks",
           bytes_text(static_cast<double>(each.memory_bytes)), each.driver,
           each.id().value_or("-")});
    }
    if (const auto problem = status.problem) {
      missing.items.emplace_back(name_of(status.backend), "not available: " + *problem);
    }
  }
  return {.blocks = {devices, missing}};
}

}  // namespace cotenant::analysis
