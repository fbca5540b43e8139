#include "analysis/runs/joining/run_identity.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"

namespace cotenant::analysis {

std::string setup_of(const run_header& run) { return dump_json(sheet_of(run)); }

setup_sheet sheet_of(const run_header& run) {
  const machine_info& machine = run.machine;
  setup_sheet facts = machine.environment;
  facts["cotenant"] = run.version;
  facts["host"] = machine.hostname;
  facts["system"] = machine.system;
  facts["CPUs"] = machine.cpu_quota ? fmt::format("{} (quota {})", machine.cpus, *machine.cpu_quota)
                                    : std::to_string(machine.cpus);
  for (const device_info& device : machine.devices) {
    facts[device.label()] = device.name;
    facts[device.label() + " driver"] = device.driver;
    facts[device.label() + " runtime"] = device.runtime;
    facts[device.label() + " id"] = device.id().value_or("none");
  }
  return facts;
}

setup_sheet kind_of_setup(const run_header& run) {
  run_header renumbered{.version = run.version, .machine = run.machine};
  for (int index = 0; device_info & each : renumbered.machine.devices) {
    each.index = index++;
  }
  setup_sheet facts = sheet_of(renumbered);
  std::erase_if(facts, [](const auto& fact) {
    return fact.first == "host" || fact.first.ends_with(" id") ||
           fact.first.ends_with("_VISIBLE_DEVICES") || fact.first == "GPU_DEVICE_ORDINAL";
  });
  return facts;
}

std::vector<std::string> differences_between(setup_sheet before, setup_sheet after) {
  for (const auto& fact : before) {
    after.emplace(fact.first, "(none)");
  }
  std::vector<std::string> differences;
  for (const auto& [name, value] : after) {
    if (const auto& old_value = before.emplace(name, "(none)").first->second; old_value != value) {
      differences.push_back(fmt::format("{}: {} → {}", name, old_value, value));
    }
  }
  return differences;
}

}  // namespace cotenant::analysis
