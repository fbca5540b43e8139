#include "device/cuda/driver/green_context.hpp"

#include <stdexcept>
#include <vector>

#include <fmt/format.h>

namespace cotenant::device::cuda {

#if CUDA_VERSION >= 12050

namespace {

CUdevice driver_device(int index) {
  CUdevice device{};
  COTENANT_DRIVER(cuDeviceGet, &device, index);
  return device;
}

std::vector<CUdevResource> finest_split(CUdevice device) {
  CUdevResource whole{};
  COTENANT_DRIVER(cuDeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM);
  unsigned count = whole.sm.smCount;
  std::vector<CUdevResource> granules(count);
  // Without co-scheduling, granules are smaller and cover more. It limits thread-block clusters to
  // two blocks, which cuBLAS and cuDNN allow for.
  COTENANT_DRIVER(cuDevSmResourceSplitByCount, granules.data(), &count, &whole, nullptr,
                  CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, 1);
  granules.resize(count);
  return granules;
}

}  // namespace

std::optional<unit_granules> unit_granules_of(int index) {
  try {
    const auto granules = finest_split(driver_device(index));
    if (granules.empty()) {
      return std::nullopt;
    }
    return unit_granules{.size = static_cast<int>(granules.front().sm.smCount),
                         .count = static_cast<int>(granules.size())};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

green_context::green_context(int index, const unit_set& units) {
  const CUdevice device = driver_device(index);
  const auto granules = finest_split(device);
  const unsigned size = granules.at(0).sm.smCount;
  std::vector<CUdevResource> chosen;
  for (const int unit : units) {
    if (static_cast<unsigned>(unit) / size >= granules.size()) {
      throw std::runtime_error(
          fmt::format("this process may use only {} units, so it cannot have unit {}",
                      granules.size() * size, unit));
    }
    if (static_cast<unsigned>(unit) % size == 0) {
      chosen.push_back(granules[static_cast<unsigned>(unit) / size]);
    }
  }
  CUdevResourceDesc description{};
  COTENANT_DRIVER(cuDevResourceGenerateDesc, &description, chosen.data(),
                  static_cast<unsigned>(chosen.size()));
  COTENANT_DRIVER(cuGreenCtxCreate, &context_, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
  CUdevResource granted{};
  COTENANT_DRIVER(cuGreenCtxGetDevResource, context_, &granted, CU_DEV_RESOURCE_TYPE_SM);
  units_ = static_cast<int>(granted.sm.smCount);
  COTENANT_DRIVER(cuCtxFromGreenCtx, &as_context_, context_);
}

green_context::~green_context() { COTENANT_FIND(driver_library(), cuGreenCtxDestroy)(context_); }

CUstream green_context::create_stream(int priority) const {
  CUstream created{};
  COTENANT_DRIVER(cuGreenCtxStreamCreate, &created, context_, CU_STREAM_NON_BLOCKING, priority);
  return created;
}

#else

std::optional<unit_granules> unit_granules_of(int /*index*/) { return std::nullopt; }

green_context::green_context(int /*index*/, const unit_set& /*units*/) {
  throw std::runtime_error("CU masks need CUDA 12.5 or later");
}
green_context::~green_context() = default;
CUstream green_context::create_stream(int /*priority*/) const { return nullptr; }

#endif

}  // namespace cotenant::device::cuda
