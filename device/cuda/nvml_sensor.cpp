// NVML comes with the driver, but its header is not in every toolkit, so the few calls that we make
// are declared here.

#include <array>

#include "device/device.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/shared_library.hpp"

namespace cotenant::device::vendor {
namespace {

constexpr int nvml_success = 0;

struct nvml_process {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

// The reasons that mean that the card is held back; idleness and chosen clocks do not.
constexpr auto throttle_bits =
    std::to_array<std::pair<unsigned long long, const char*>>({{0x4, "power cap"},
                                                               {0x8, "hardware slowdown"},
                                                               {0x20, "temperature"},
                                                               {0x40, "hardware temperature limit"},
                                                               {0x80, "power brake"}});

class nvml_sensor final : public condition_sensor {
 public:
  nvml_sensor(const shared_library& nvml, void* device)
      : device_(device),
        reasons_(nvml.find<reasons_call>("nvmlDeviceGetCurrentClocksEventReasons")),
        processes_(nvml.find<processes_call>("nvmlDeviceGetComputeRunningProcesses_v3")) {
    if (reasons_ == nullptr) {
      reasons_ = nvml.find<reasons_call>("nvmlDeviceGetCurrentClocksThrottleReasons");
    }
  }

  std::optional<std::vector<std::string>> throttle_reasons() override {
    unsigned long long bits = 0;
    if (reasons_ == nullptr || reasons_(device_, &bits) != nvml_success) {
      return std::nullopt;
    }
    std::vector<std::string> reasons;
    for (const auto& [bit, name] : throttle_bits) {
      if ((bits & bit) != 0) {
        reasons.emplace_back(name);
      }
    }
    return reasons;
  }

  std::optional<int> process_count() override {
    std::vector<nvml_process> processes(2048);
    auto count = static_cast<unsigned>(processes.size());
    if (processes_ == nullptr || processes_(device_, &count, processes.data()) != nvml_success) {
      return std::nullopt;
    }
    return static_cast<int>(count);
  }

 private:
  using reasons_call = int(void*, unsigned long long*);
  using processes_call = int(void*, unsigned*, nvml_process*);

  void* device_;
  reasons_call* reasons_;
  processes_call* processes_;
};

}  // namespace

std::unique_ptr<condition_sensor> open_sensor(const device_facts& facts) {
  const shared_library nvml{"libnvidia-ml.so.1"};
  auto* const initialise = nvml.find<int()>("nvmlInit_v2");
  auto* const by_uuid = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByUUID");
  void* device = nullptr;
  if (initialise == nullptr || by_uuid == nullptr || initialise() != nvml_success ||
      by_uuid(facts.id.value_or("").c_str(), &device) != nvml_success) {
    return nullptr;
  }
  return std::make_unique<nvml_sensor>(nvml, device);
}

}  // namespace cotenant::device::vendor
