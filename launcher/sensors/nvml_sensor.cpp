#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "launcher/sensors/device_sensor.hpp"

#if __has_include(<nvml.h>)
#include <thread>

#include <nvml.h>

#include "ipc/system/clock.hpp"
#include "ipc/system/shared_library.hpp"
#endif

namespace cotenant::launcher {

#if __has_include(<nvml.h>)

namespace {

const ipc::shared_library& nvml() {
  static const ipc::shared_library library{"libnvidia-ml.so.1"};
  return library;
}

template <class... Parameters>
bool call_nvml(nvmlReturn_t (*function)(Parameters...),
               std::type_identity_t<Parameters>... arguments) {
  return function != nullptr && function(arguments...) == NVML_SUCCESS;
}

/// Whether the call succeeded. Many do not, on older cards and on MIG instances.
#define COTENANT_NVML(function, ...) call_nvml(COTENANT_FIND(nvml(), function), __VA_ARGS__)

// The reasons for which a card is throttled. Idleness and clocks set by the user are left out.
constexpr auto throttle_bits =
    std::to_array<std::pair<unsigned long long, const char*>>({{0x4, "power cap"},
                                                               {0x8, "hardware slowdown"},
                                                               {0x20, "temperature"},
                                                               {0x40, "hardware temperature limit"},
                                                               {0x80, "power brake"}});

// The energy counter moves ten times a second, so over a shorter span it is too coarse.
constexpr std::chrono::milliseconds shortest_energy_span{900};
// NVML asks for over 100 ms between two samples of the counters.
constexpr std::chrono::milliseconds shortest_counter_span{101};

class nvml_sensor final : public device_sensor {
 public:
  explicit nvml_sensor(nvmlDevice_t device) : device_(device) {}

  [[nodiscard]] std::optional<device_processes> processes() const override {
    auto memory = listed_by(COTENANT_FIND(nvml(), nvmlDeviceGetComputeRunningProcesses));
    for (auto* const list : {COTENANT_FIND(nvml(), nvmlDeviceGetGraphicsRunningProcesses),
                             COTENANT_FIND(nvml(), nvmlDeviceGetMPSComputeRunningProcesses)}) {
      for (const auto& [pid, bytes] : listed_by(list).value_or(device_processes{})) {
        if (memory) {
          (*memory)[pid] = std::max((*memory)[pid], bytes);
        }
      }
    }
    return memory;
  }

  [[nodiscard]] device_state state() const override {
    device_state now;
    // This version leaves out what the driver reserves for itself.
    if (nvmlMemory_v2_t memory{.version = nvmlMemory_v2};
        COTENANT_NVML(nvmlDeviceGetMemoryInfo_v2, device_, &memory)) {
      now.used_bytes = static_cast<std::int64_t>(memory.used);
    }
    if (nvmlUtilization_t percent{};
        COTENANT_NVML(nvmlDeviceGetUtilizationRates, device_, &percent)) {
      now.busy = percent.gpu / 100.0;
    }
    if (const auto clients =
            listed_by(COTENANT_FIND(nvml(), nvmlDeviceGetMPSComputeRunningProcesses))) {
      const auto pids = *clients | std::views::keys;
      now.mps_clients.emplace(pids.begin(), pids.end());
    }
    return now;
  }

  void begin(const std::vector<int>& /*own_pids*/) override { first_ = read(); }

  void sample() override {
    // The call was renamed in CUDA 12.2, and drivers keep its first name.
    using reasons_call = nvmlReturn_t(nvmlDevice_t, unsigned long long*);
    unsigned long long bits = 0;
    if (call_nvml(nvml().find<reasons_call>("nvmlDeviceGetCurrentClocksEventReasons"), device_,
                  &bits) ||
        call_nvml(nvml().find<reasons_call>("nvmlDeviceGetCurrentClocksThrottleReasons"), device_,
                  &bits)) {
      throttled_ = throttled_.value_or(0) | bits;
    }
  }

  void end(device_conditions& into) override {
    const reading last = read();
    const nanoseconds span = last.time - first_.time;
    device_activity activity =
        span >= shortest_counter_span ? activity_since_first(last) : device_activity{};
    if (first_.millijoules && last.millijoules > first_.millijoules &&
        span >= shortest_energy_span) {
      activity.watts = static_cast<double>(last.millijoules.value_or(0) - *first_.millijoules) /
                       1e3 / to_seconds(span);
    }
    if (activity.sm_active || activity.watts) {
      into.activity = activity;
    }
    if (!throttled_) {
      return;
    }
    std::vector<std::string>& reasons = into.throttle_reasons.emplace();
    for (const auto& [bit, name] : throttle_bits) {
      if ((*throttled_ & bit) != 0) {
        reasons.emplace_back(name);
      }
    }
  }

 private:
  struct reading {
    ipc::instant time;
    std::shared_ptr<std::remove_pointer_t<nvmlGpmSample_t>> counters;  ///< Null before Hopper.
    std::optional<unsigned long long> millijoules;
  };

  [[nodiscard]] std::optional<device_processes> listed_by(
      decltype(nvmlDeviceGetComputeRunningProcesses)* list) const {
    std::vector<nvmlProcessInfo_t> listed(2048);
    auto count = static_cast<unsigned>(listed.size());
    if (!call_nvml(list, device_, &count, listed.data())) {
      return std::nullopt;
    }
    device_processes memory;
    for (const nvmlProcessInfo_t& each : std::span{listed}.first(count)) {
      // NVML's value for "not available" is all ones.
      const auto bytes = std::in_range<std::int64_t>(each.usedGpuMemory)
                             ? std::optional{static_cast<std::int64_t>(each.usedGpuMemory)}
                             : std::nullopt;
      auto& known = memory[static_cast<int>(each.pid)];
      known = std::max(known, bytes);
    }
    return memory;
  }

  [[nodiscard]] reading read() const {
    reading now;
    if (nvmlGpmSample_t sample{}; COTENANT_NVML(nvmlGpmSampleAlloc, &sample)) {
      now.counters.reset(sample,
                         [](nvmlGpmSample_t owned) { COTENANT_NVML(nvmlGpmSampleFree, owned); });
      // The first sample after a pause can hold counts from well before it.
      COTENANT_NVML(nvmlGpmSampleGet, device_, sample);
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
      if (!COTENANT_NVML(nvmlGpmSampleGet, device_, sample)) {
        now.counters.reset();
      }
    }
    now.time = ipc::now();
    if (unsigned long long energy = 0;
        COTENANT_NVML(nvmlDeviceGetTotalEnergyConsumption, device_, &energy)) {
      now.millijoules = energy;
    }
    return now;
  }

  /// The memory's rate in theory: two transfers in each cycle of its clock.
  [[nodiscard]] std::optional<double> peak_memory_gb_per_s() const {
    unsigned bits = 0;
    unsigned megahertz = 0;
    const bool known = COTENANT_NVML(nvmlDeviceGetMemoryBusWidth, device_, &bits) &&
                       COTENANT_NVML(nvmlDeviceGetClockInfo, device_, NVML_CLOCK_MEM, &megahertz);
    return known ? std::optional{2.0 * megahertz * bits / 8 / 1e3} : std::nullopt;
  }

  [[nodiscard]] device_activity activity_since_first(const reading& last) const {
    constexpr std::array wanted{NVML_GPM_METRIC_GRAPHICS_UTIL,   NVML_GPM_METRIC_SM_UTIL,
                                NVML_GPM_METRIC_ANY_TENSOR_UTIL, NVML_GPM_METRIC_INTEGER_UTIL,
                                NVML_GPM_METRIC_FP64_UTIL,       NVML_GPM_METRIC_FP32_UTIL,
                                NVML_GPM_METRIC_FP16_UTIL,       NVML_GPM_METRIC_DRAM_BW_UTIL,
                                NVML_GPM_METRIC_PCIE_RX_PER_SEC, NVML_GPM_METRIC_PCIE_TX_PER_SEC};
    nvmlGpmMetricsGet_t request{.version = NVML_GPM_METRICS_GET_VERSION,
                                .numMetrics = wanted.size(),
                                .sample1 = first_.counters.get(),
                                .sample2 = last.counters.get()};
    const auto metrics = std::span{request.metrics}.first(wanted.size());
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      metrics[index].metricId = wanted.at(index);
    }
    if (!first_.counters || !last.counters || !COTENANT_NVML(nvmlGpmMetricsGet, &request)) {
      return {};
    }
    const auto value_of = [&](unsigned id, std::optional<double> scale, double most = HUGE_VAL) {
      const nvmlGpmMetric_t& metric = *std::ranges::find(metrics, id, &nvmlGpmMetric_t::metricId);
      return metric.nvmlReturn == NVML_SUCCESS && metric.value >= 0 && scale
                 ? std::optional{std::min(metric.value, most) * *scale}
                 : std::nullopt;
    };
    const auto share_of = [&](unsigned id) { return value_of(id, 0.01, 100); };
    constexpr double gb_per_mib = 1.048576e-3;
    const auto peak = peak_memory_gb_per_s();
    return {.busy = share_of(NVML_GPM_METRIC_GRAPHICS_UTIL),
            .sm_active = share_of(NVML_GPM_METRIC_SM_UTIL),
            .tensor_active = share_of(NVML_GPM_METRIC_ANY_TENSOR_UTIL),
            .arithmetic_active = std::max(
                {share_of(NVML_GPM_METRIC_ANY_TENSOR_UTIL), share_of(NVML_GPM_METRIC_INTEGER_UTIL),
                 share_of(NVML_GPM_METRIC_FP64_UTIL), share_of(NVML_GPM_METRIC_FP32_UTIL),
                 share_of(NVML_GPM_METRIC_FP16_UTIL)}),
            .dram_active = share_of(NVML_GPM_METRIC_DRAM_BW_UTIL),
            .dram_gb_per_s = value_of(NVML_GPM_METRIC_DRAM_BW_UTIL,
                                      peak ? std::optional{*peak / 100} : std::nullopt, 100),
            .upload_gb_per_s = value_of(NVML_GPM_METRIC_PCIE_RX_PER_SEC, gb_per_mib),
            .download_gb_per_s = value_of(NVML_GPM_METRIC_PCIE_TX_PER_SEC, gb_per_mib)};
  }

  nvmlDevice_t device_;
  reading first_;
  std::optional<unsigned long long> throttled_;
};

}  // namespace

std::unique_ptr<device_sensor> open_nvml_sensor(const device_info& device) {
  static const bool initialised = call_nvml(COTENANT_FIND(nvml(), nvmlInit));
  nvmlDevice_t handle{};
  if (!initialised ||
      !COTENANT_NVML(nvmlDeviceGetHandleByUUID, device.uuid.value_or("").c_str(), &handle)) {
    return nullptr;
  }
  return std::make_unique<nvml_sensor>(handle);
}

#else

std::unique_ptr<device_sensor> open_nvml_sensor(const device_info& /*device*/) { return nullptr; }

#endif

}  // namespace cotenant::launcher
