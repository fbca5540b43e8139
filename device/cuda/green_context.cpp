// CU masks on CUDA. Only groups of one split are disjoint, so every worker makes the same, finest
// split and merges the groups that its mask names.

#include "device/cuda/green_context.hpp"

#include <vector>

#include <cuda.h>
#include <cudaTypedefs.h>

#include <fmt/format.h>

#include "device/gpu/runtime.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::device::vendor {

#if CUDA_VERSION >= 12050

namespace {

/// A driver function, found at run time so that the worker also starts where there is no driver.
template <class Function>
class driver_call {
 public:
  explicit driver_call(const char* name) : name_(name) {
    void* address = nullptr;
    check(cudaGetDriverEntryPointByVersion(name, &address, 12050, cudaEnableDefault, nullptr),
          name);
    if (address == nullptr) {
      throw std::runtime_error(fmt::format("the driver has no {}", name));
    }
    function_ = reinterpret_cast<Function>(address);
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (const CUresult code = function_(arguments...); code != CUDA_SUCCESS) {
      throw gpu_error(static_cast<status>(code), name_);  // the two APIs number their errors alike
    }
  }

  [[nodiscard]] Function unchecked() const { return function_; }

 private:
  const char* name_;
  Function function_ = nullptr;
};

CUdevice driver_device(int index) {
  CUdevice device{};
  driver_call<PFN_cuDeviceGet_v2000>{"cuDeviceGet"}(&device, index);
  return device;
}

std::vector<CUdevResource> finest_split(CUdevice device) {
  CUdevResource whole{};
  driver_call<PFN_cuDeviceGetDevResource_v12040>{"cuDeviceGetDevResource"}(device, &whole,
                                                                           CU_DEV_RESOURCE_TYPE_SM);
  unsigned count = whole.sm.smCount;
  std::vector<CUdevResource> groups(count);
  // Without co-scheduling, which only thread-block clusters need, groups are smaller and cover
  // more.
  driver_call<PFN_cuDevSmResourceSplitByCount_v12040>{"cuDevSmResourceSplitByCount"}(
      groups.data(), &count, &whole, nullptr,
      unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}, 1U);
  groups.resize(count);
  return groups;
}

class green_context final : public unit_mask {
 public:
  green_context(int index, const unit_set& units) : index_(index) {
    const CUdevice device = driver_device(index);
    const auto groups = finest_split(device);
    const unsigned size = groups.at(0).sm.smCount;
    std::vector<CUdevResource> chosen;
    for (const int unit : units) {
      if (static_cast<unsigned>(unit) % size == 0) {
        chosen.push_back(groups.at(static_cast<unsigned>(unit) / size));
      }
    }
    CUdevResourceDesc description{};
    driver_call<PFN_cuDevResourceGenerateDesc_v12040>{"cuDevResourceGenerateDesc"}(
        &description, chosen.data(), static_cast<unsigned>(chosen.size()));
    driver_call<PFN_cuGreenCtxCreate_v12040>{"cuGreenCtxCreate"}(
        &context_, description, device, unsigned{CU_GREEN_CTX_DEFAULT_STREAM});

    CUdevResource granted{};
    driver_call<PFN_cuGreenCtxGetDevResource_v12040>{"cuGreenCtxGetDevResource"}(
        context_, &granted, CU_DEV_RESOURCE_TYPE_SM);
    units_ = static_cast<int>(granted.sm.smCount);

    // Making it current puts the null stream inside it too.
    CUcontext as_context{};
    driver_call<PFN_cuCtxFromGreenCtx_v12040>{"cuCtxFromGreenCtx"}(&as_context, context_);
    driver_call<PFN_cuCtxSetCurrent_v4000>{"cuCtxSetCurrent"}(as_context);
  }

  ~green_context() override {
    static_cast<void>(set_device(index_));
    destroy_.unchecked()(context_);
  }

  [[nodiscard]] int units() const override { return units_; }

  stream_handle create_stream(int priority) override {
    CUstream created{};
    create_stream_(&created, context_, unsigned{CU_STREAM_NON_BLOCKING}, priority);
    return created;
  }

 private:
  driver_call<PFN_cuGreenCtxStreamCreate_v12050> create_stream_{"cuGreenCtxStreamCreate"};
  driver_call<PFN_cuGreenCtxDestroy_v12040> destroy_{"cuGreenCtxDestroy"};
  int index_;
  CUgreenCtx context_{};
  int units_ = 0;
};

}  // namespace

std::optional<unit_groups> unit_groups_of(int index) {
  try {
    const auto groups = finest_split(driver_device(index));
    if (groups.empty()) {
      return std::nullopt;
    }
    return unit_groups{.size = static_cast<int>(groups.front().sm.smCount),
                       .count = static_cast<int>(groups.size())};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::unique_ptr<unit_mask> apply_mask(int index, const unit_set& units) {
  return std::make_unique<green_context>(index, units);
}

#else

std::optional<unit_groups> unit_groups_of(int /*index*/) { return std::nullopt; }

std::unique_ptr<unit_mask> apply_mask(int /*index*/, const unit_set& /*units*/) {
  throw std::runtime_error("CU masks need CUDA 12.5 or later");
}

#endif

}  // namespace cotenant::device::vendor
