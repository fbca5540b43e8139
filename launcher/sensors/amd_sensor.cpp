#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "launcher/sensors/device_sensor.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/kfd.hpp"

namespace cotenant::launcher {

namespace {

class running_mean {
 public:
  void add(std::optional<std::int64_t> sample) {
    sum_ += static_cast<double>(sample.value_or(0));
    count_ += sample ? 1 : 0;
  }
  [[nodiscard]] std::optional<double> times(double factor) const {
    return count_ > 0 ? std::optional{sum_ / count_ * factor} : std::nullopt;
  }

 private:
  double sum_ = 0;
  int count_ = 0;
};

/// sysfs gives the state at a moment, so the activity is a mean of samples.
class amd_sensor final : public device_sensor {
 public:
  amd_sensor(const kfd_node& node, const std::string& pci_address, std::filesystem::path root)
      : node_(node), root_(std::move(root)), card_(root_ / "sys/bus/pci/devices" / pci_address) {}

  [[nodiscard]] std::optional<device_processes> processes() const override {
    return read_kfd_memory(node_, root_);
  }

  [[nodiscard]] device_state state() const override {
    return {.used_bytes = read_number_file(card_ / "mem_info_vram_used"),
            .mps_clients = std::set<int>{}};
  }

  void begin(const std::vector<int>& own_pids) override {
    own_pids_ = own_pids;
    evicted_before_ms_ = read_kfd_queues(node_, own_pids_, root_).evicted_ms;
  }

  void sample() override {
    busy_percent_.add(read_number_file(card_ / "gpu_busy_percent"));
    memory_percent_.add(read_number_file(card_ / "mem_busy_percent"));
    for (const auto& monitor : entries_of(card_ / "hwmon")) {
      const auto average = read_number_file(monitor / "power1_average");
      microwatts_.add(average ? average : read_number_file(monitor / "power1_input"));
    }
  }

  void end(device_conditions& into) override {
    kfd_record& record = into.kfd.emplace(read_kfd_queues(node_, own_pids_, root_));
    record.evicted_ms = record.evicted_ms && evicted_before_ms_
                            ? std::optional{*record.evicted_ms - *evicted_before_ms_}
                            : std::nullopt;
    const device_activity activity{
        .busy = busy_percent_.times(0.01),
        .dram_active = memory_percent_.times(0.01),
        .watts = shares_its_module() ? std::nullopt : microwatts_.times(1e-6)};
    if (activity.busy || activity.dram_active || activity.watts) {
      into.activity = activity;
    }
  }

 private:
  /// An MI250 or MI250X is two devices. One reports the power of both, and the other none.
  [[nodiscard]] bool shares_its_module() const {
    const std::string model = read_small_file(card_ / "device").value_or("");
    return model.starts_with("0x7408") || model.starts_with("0x740c");
  }

  kfd_node node_;
  std::filesystem::path root_;
  std::filesystem::path card_;
  std::vector<int> own_pids_;
  std::optional<double> evicted_before_ms_;
  running_mean busy_percent_;
  running_mean memory_percent_;
  running_mean microwatts_;
};

}  // namespace

std::unique_ptr<device_sensor> open_amd_sensor(const device_info& device,
                                               const std::filesystem::path& root) {
  const std::string address = device.pci_address.value_or("");
  const auto node = find_kfd_node(device, root);
  return node ? std::make_unique<amd_sensor>(*node, address, root) : nullptr;
}

}  // namespace cotenant::launcher
