#include "client/observer/confinement.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace cotenant::client {

namespace {

// Each block marks its SM, and lingers for 100,000 cycles so that the scheduler has to use every SM
// that it may. It is PTX, because the observer has no CUDA runtime to register a kernel with.
constexpr const char* census_kernel = R"(
.version 6.0
.target sm_60
.address_size 64
.visible .entry cotenant_census(.param .u64 marks) {
  .reg .u32 unit;
  .reg .u64 address, began, elapsed;
  .reg .pred early;
  ld.param.u64 address, [marks];
  cvta.to.global.u64 address, address;
  mov.u32 unit, %smid;
  mad.wide.u32 address, unit, 1, address;
  st.global.u8 [address], 1;
  mov.u64 began, %clock64;
LINGER:
  mov.u64 elapsed, %clock64;
  sub.u64 elapsed, elapsed, began;
  setp.lt.u64 early, elapsed, 100000;
  @early bra LINGER;
  ret;
})";

/// The SMs that a kernel really runs on in the current context. Null if the driver cannot run it.
std::optional<int> count_units() {
  constexpr unsigned blocks = 4096;
  std::vector<unsigned char> marks(max_units);
  try {
    CUmodule module{};
    CUfunction kernel{};
    CUdeviceptr on_device{};
    COTENANT_DRIVER(cuModuleLoadData, &module, census_kernel);
    COTENANT_DRIVER(cuModuleGetFunction, &kernel, module, "cotenant_census");
    COTENANT_DRIVER(cuMemAlloc, &on_device, marks.size());
    COTENANT_DRIVER(cuMemsetD8, on_device, 0, marks.size());
    void* argument = &on_device;
    COTENANT_DRIVER(cuLaunchKernel, kernel, blocks, 1, 1, 256, 1, 1, 0, nullptr, &argument,
                    nullptr);
    COTENANT_DRIVER(cuMemcpyDtoH, marks.data(), on_device, marks.size());
    COTENANT_DRIVER(cuMemFree, on_device);
    COTENANT_DRIVER(cuModuleUnload, module);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return static_cast<int>(std::ranges::count(marks, 1));
}

}  // namespace

confinement::confinement(driver_calls& calls, unit_set units,
                         std::function<void(const std::string&)> on_failure)
    : units_(std::move(units)), on_failure_(std::move(on_failure)) {
  calls.listen(
      [](std::string_view name) {
        return name == "cuCtxSetCurrent" || name.starts_with("cuCtxPushCurrent");
      },
      [this](const CUpti_CallbackData& call) {
        if (call.callbackSite == CUPTI_API_EXIT) {
          replace_current_context();
        }
      });
  calls.listen(
      [](std::string_view name) {
        return name.starts_with("cuCtxCreate") || name == "cuGreenCtxCreate";
      },
      [this](const CUpti_CallbackData& /*call*/) {
        fail("the program creates a CUDA context of its own");
      });
}

void confinement::fail(const std::string& cause) {
  const std::scoped_lock lock{guard_};
  if (!problem_ && on_failure_) {
    on_failure_(cause);
  }
  problem_ = problem_.value_or(cause);
}

void confinement::replace_current_context() {
  try {
    CUcontext current{};
    COTENANT_DRIVER(cuCtxGetCurrent, &current);
    const std::scoped_lock lock{guard_};
    if (current == nullptr || problem_) {
      return;
    }
    const bool is_first = !context_;
    // A program is shown only its own device.
    COTENANT_DRIVER(cuCtxSetCurrent,
                    (is_first ? context_.emplace(0, units_) : *context_).as_context());
    if (is_first && takes_census_) {
      counted_ = count_units();
    }
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

void confinement::omit_census() {
  const std::scoped_lock lock{guard_};
  takes_census_ = false;
}

void confinement::describe(ipc::observer_message& answer) const {
  const std::scoped_lock lock{guard_};
  answer.problem = problem_;
  answer.units_granted = context_ ? std::optional{context_->units()} : std::nullopt;
  answer.units_counted = counted_;
}

std::optional<std::uint32_t> confinement::context_id() const {
  const std::scoped_lock lock{guard_};
  std::uint32_t id = 0;
  return context_ && COTENANT_CUPTI(cuptiGetContextId, context_->as_context(), &id)
             ? std::optional{id}
             : std::nullopt;
}

}  // namespace cotenant::client
