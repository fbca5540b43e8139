#include "workloads/tuning_rules.hpp"

#include <algorithm>

#include "workloads/catalog.hpp"

namespace cotenant::workloads {

bool search_limits::is_free(std::string_view name) const {
  const auto found = std::ranges::find(knobs, name, &knob::name);
  return found != knobs.end() && !found->given;
}

bool search_limits::is_searched(std::string_view name) const {
  const auto found = std::ranges::find(knobs, name, &knob::name);
  return found != knobs.end() && (!found->given || found->values.size() > 1);
}

void search_limits::assign(model::settings& settings, const setting_changes& wanted) const {
  for (const auto& [name, value] : wanted) {
    const auto found = std::ranges::find(knobs, name, &knob::name);
    if (found != knobs.end() && (!found->given || std::ranges::count(found->values, value) != 0)) {
      setting_named(name).set(settings, {value});
    }
  }
}

void search_limits::assign_if_free(model::settings& settings, const std::string& name,
                                   const std::string& value) const {
  if (is_free(name)) {
    assign(settings, {{name, value}});
  }
}

std::vector<knob> tuning_rules::knobs() const {
  return {{"procs", {}, 32},
          {"sharing", {"processes", "mps"}},
          {"mps-percent", {"100", "50", "25"}},
          {"hw-queues", {"runtime", "2", "8", "32"}}};
}

std::vector<setting_changes> tuning_rules::initial_candidates(
    const search_limits& /*limits*/) const {
  std::vector<setting_changes> all;
  for (const char* procs : {"2", "4"}) {
    for (const char* sharing : {"mps", "processes"}) {
      all.push_back({{"procs", procs}, {"sharing", sharing}});
    }
  }
  return all;
}

void tuning_rules::normalise(model::settings& candidate, const search_limits& limits) const {
  if (candidate.procs == 1 && candidate.mps_percent == limits.start.mps_percent) {
    limits.assign_if_free(candidate, "sharing", "processes");
  }
  if (!candidate.under_mps()) {
    limits.assign_if_free(candidate, "mps-percent", "100");
  }
}

bool tuning_rules::worth_trying(const model::settings& candidate,
                                const search_limits& /*limits*/) const {
  return candidate.under_mps() || candidate.mps_percent == 100;
}

}  // namespace cotenant::workloads
