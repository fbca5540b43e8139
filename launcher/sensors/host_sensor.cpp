#include <map>
#include <memory>
#include <string>

#include "ipc/observer_messages.hpp"
#include "launcher/sensors/device_sensor.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {
namespace {

class host_sensor final : public device_sensor {
 public:
  /// A process that has inherited its name counts with the one that it has it from.
  [[nodiscard]] std::optional<device_processes> processes() const override {
    std::map<int, std::string> names;
    for (const int pid : all_processes()) {
      const auto variables = environment_of(pid);
      if (variables && variables->contains(ipc::process_name_variable)) {
        names[pid] = variables->at(ipc::process_name_variable);
      }
    }
    device_processes memory;
    for (const auto& [pid, name] : names) {
      int first = pid;
      for (auto parent = names.find(parent_of(first));
           parent != names.end() && parent->second == name; parent = names.find(parent_of(first))) {
        first = parent->first;
      }
      memory[first] = memory[first].value_or(0) + resident_bytes_of(pid);
    }
    return memory;
  }

  void begin(const std::vector<int>& /*own_pids*/) override {}
  void sample() override {}
  void end(device_conditions& /*into*/) override {}
};

}  // namespace

std::unique_ptr<device_sensor> open_host_sensor() { return std::make_unique<host_sensor>(); }

}  // namespace cotenant::launcher
