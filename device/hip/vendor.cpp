#include "device/hip/vendor.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <span>

#include <fmt/format.h>
#include <hip/hip_version.h>

#include "device/gpu/runtime.hpp"
#include "ipc/system/shared_library.hpp"
#include "model/support/text.hpp"

#ifdef __HIP_PLATFORM_NVIDIA__
#include "device/cuda/driver/stream_values.hpp"
#endif

namespace cotenant::device::vendor {
namespace {

hipDeviceProp_t properties_of(int index) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, index), "hipGetDeviceProperties");
  return properties;
}

std::string pci_address_of(int index) {
  std::array<char, 32> address{};
  check(hipDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), index),
        "hipDeviceGetPCIBusId");
  return canonical_name(address.data());
}

#ifdef __HIP_PLATFORM_NVIDIA__

void add_platform(device_info& info, const hipDeviceProp_t& properties) {
  info.architecture = fmt::format("sm_{}{}", properties.major, properties.minor);
  info.runtime = fmt::format("HIP {}.{} over CUDA", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
  info.max_hw_queues = 32;
}

void add_platform(device_facts& facts, int /*index*/) { facts.clock_ticks_per_s = 1e9; }

#else

// The ROCm release that the kernels were compiled with. 6.3 is 603.
constexpr int compiled_release = (HIP_VERSION_MAJOR * 100) + HIP_VERSION_MINOR;

int loaded_release() {
  int version = 0;
  check(hipRuntimeGetVersion(&version), "hipRuntimeGetVersion");
  return version / 100'000;
}

/// "gfx90a", without the feature flags that follow it.
std::string architecture_of(const hipDeviceProp_t& properties) {
  return split(&properties.gcnArchName[0], ':').front();
}

void add_platform(device_info& info, const hipDeviceProp_t& properties) {
  info.architecture = architecture_of(properties);
  info.runtime = fmt::format("HIP {}.{}", loaded_release() / 100, loaded_release() % 100);
  info.max_hw_queues = 128;
  if (std::string module; std::getline(std::ifstream{"/sys/module/amdgpu/version"}, module)) {
    info.driver = "amdgpu " + module;
  }
  // Before 5.7 a mask on RDNA counts CUs, while the runtime reports pairs of them.
  if (!info.architecture.starts_with("gfx1") || loaded_release() >= 507) {
    info.mask_granularity = 1;
    info.maskable_units = info.units;
  }
  // These cards have up to 8 dies. The launcher uses the kernel driver's count if it can read that.
  if (info.architecture.starts_with("gfx94") || info.architecture.starts_with("gfx95")) {
    info.mask_dies = 8;
  }
}

void add_platform(device_facts& facts, int index) {
  // Older versions of __smid() give several units one id.
  facts.unit_ids_distinct =
      compiled_release >= 600 && architecture_of(properties_of(index)).starts_with("gfx9");
#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 503
  int kilohertz = 0;
  check(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, index),
        "reading the clock rate");
  if (kilohertz > 0) {
    facts.clock_ticks_per_s = kilohertz * 1e3;
  }
#endif
}

/// Each masked stream gets a hardware queue of its own, blocks, and has normal priority.
class stream_mask final : public unit_mask {
 public:
  stream_mask(const unit_set& units, int device_units)
      : words_(mask_words(units, device_units)), units_(static_cast<int>(units.size())) {}

  [[nodiscard]] int units() const override { return units_; }

  stream_handle create_stream(int /*priority*/) override {
    stream_handle created{};
    check(hipExtStreamCreateWithCUMask(&created, static_cast<std::uint32_t>(words_.size()),
                                       words_.data()),
          "hipExtStreamCreateWithCUMask, which reports a mask that the driver refuses as a lack of "
          "memory");
    return created;
  }

 private:
  std::vector<std::uint32_t> words_;
  int units_;
};

#endif

}  // namespace

std::string explain(status code) {
  if (code == hipErrorNoDevice) {
    return "HIP sees no device (an AMD GPU needs access to /dev/kfd, and must not be hidden by "
           "ROCR_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES)";
  }
  // Each release of ROCm has another code for it.
  if (code == hipErrorNoBinaryForGpu || code == hipErrorInvalidDeviceFunction ||
      code == hipErrorInvalidKernelFile || code == hipErrorInvalidImage) {
    return fmt::format(
        "{}: this build probably has no kernels for this GPU; add its architecture to "
        "-DCOTENANT_HIP_ARCHITECTURES",
        hipGetErrorString(code));
  }
  return hipGetErrorString(code);
}

device_info describe(int index) {
  const hipDeviceProp_t properties = properties_of(index);
  int driver = 0;
  check(hipDriverGetVersion(&driver), "hipDriverGetVersion");
  device_info info{.backend = kind,
                   .index = index,
                   .name = &properties.name[0],
                   .pci_address = pci_address_of(index),
                   .driver = std::to_string(driver),
                   .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
                   .units = properties.multiProcessorCount,
                   .integrated = properties.integrated != 0};
  add_platform(info, properties);
  return info;
}

device_facts facts_of(int index) {
  device_facts facts{.id = pci_address_of(index),
                     .units = properties_of(index).multiProcessorCount};
  add_platform(facts, index);
  return facts;
}

profiler_ranges attached_profiler() {
  // rocprofv3 attaches by the first variable, and its forerunners by the second.
  const bool current = secure_getenv("ROCP_TOOL_LIBRARIES") != nullptr;
  if (!current && secure_getenv("HSA_TOOLS_LIB") == nullptr) {
    return {};
  }
  const ipc::shared_library roctx{current ? "librocprofiler-sdk-roctx.so" : "libroctx64.so",
                                  "libroctx64.so.4"};
  return {.begin_range = roctx.find<std::uint64_t(const char*)>("roctxRangeStartA"),
          .end_range = roctx.find<void(std::uint64_t)>("roctxRangeStop")};
}

#ifdef __HIP_PLATFORM_NVIDIA__

std::unique_ptr<unit_mask> apply_mask(int /*index*/, const unit_set& /*units*/) {
  throw std::runtime_error("HIP has CU masks on AMD GPUs only");
}

// HIP's own wrappers would link the driver, and the worker has to start where there is none.
void write_value(stream_handle stream, std::uint64_t* address, std::uint64_t value) {
  cuda::write_value(stream, address, value);
}

void wait_for_value(stream_handle stream, std::uint64_t* address, std::uint64_t least) {
  cuda::wait_for_value(stream, address, least);
}

std::span<const blas_interface> blas_interfaces() { return cublas_interfaces<CUDART_VERSION>; }

#else

std::unique_ptr<unit_mask> apply_mask(int index, const unit_set& units) {
  return std::make_unique<stream_mask>(units, properties_of(index).multiProcessorCount);
}

void write_value(stream_handle stream, std::uint64_t* address, std::uint64_t value) {
  check(hipStreamWriteValue64(stream, address, value, 0), "hipStreamWriteValue64");
}

void wait_for_value(stream_handle stream, std::uint64_t* address, std::uint64_t least) {
  check(hipStreamWaitValue64(stream, address, least, hipStreamWaitValueGte, UINT64_MAX),
        "hipStreamWaitValue64");
}

std::span<const blas_interface> blas_interfaces() { return hipblas_interfaces; }

#endif

}  // namespace cotenant::device::vendor
