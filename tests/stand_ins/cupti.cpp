#include <chrono>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "tests/stand_ins/stand_ins.hpp"

namespace cotenant::testing {
namespace {

union any_record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
  CUpti_ActivityStream stream;
};

struct cupti_state {
  std::recursive_mutex guard;
  CUpti_CallbackFunc subscriber = nullptr;
  void* subscriber_data = nullptr;
  std::set<CUpti_CallbackId> functions;
  std::set<CUpti_ActivityKind> kinds;
  CUpti_BuffersCallbackRequestFunc lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc take = nullptr;
  std::vector<any_record> records;
  std::uint32_t calls = 0;
};

cupti_state& cupti() {
  static auto* const only = new cupti_state;
  return *only;
}

const char* name_of_function(CUpti_CallbackId function) {
  static const std::map<CUpti_CallbackId, const char*> names{
      {CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent, "cuCtxSetCurrent"},
      {CUPTI_DRIVER_TRACE_CBID_cuCtxCreate_v2, "cuCtxCreate_v2"},
      {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel"},
      {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, "cuGraphLaunch"},
      {CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, "cuMemcpyHtoDAsync_v2"},
      {CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, "cuStreamSynchronize"}};
  return names.contains(function) ? names.at(function) : nullptr;
}

void flush() {
  cupti_state& state = cupti();
  std::uint8_t* memory = nullptr;
  std::size_t bytes = 0;
  std::size_t most = 0;
  state.lend(&memory, &bytes, &most);
  const std::size_t filled = state.records.size() * sizeof(any_record);
  std::memcpy(memory, state.records.data(), filled);
  state.records.clear();
  state.take(nullptr, 0, memory, bytes, filled);
}

void add(CUpti_ActivityKind kind, const any_record& record) {
  const std::scoped_lock lock{cupti().guard};
  if (cupti().kinds.contains(kind)) {
    cupti().records.push_back(record);
  }
  if (cupti().records.size() == 500) {
    flush();
  }
}

template <class Change>
CUptiResult change(const Change& apply) {
  const std::scoped_lock lock{cupti().guard};
  apply(cupti());
  return CUPTI_SUCCESS;
}

}  // namespace

// The real one's clock is not the monotonic one either.
std::uint64_t cupti_time() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count());
}

void add_record(const CUpti_ActivityKernel9& kernel) { add(kernel.kind, {.kernel = kernel}); }
void add_record(const CUpti_ActivityMemcpy5& copy) { add(copy.kind, {.copy = copy}); }

void traced_call(CUpti_CallbackId function, const std::function<void(std::uint32_t)>& body) {
  std::uint64_t carried = 0;
  CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER,
                          .functionName = name_of_function(function),
                          .correlationData = &carried};
  CUpti_CallbackFunc subscriber = nullptr;
  change([&](cupti_state& state) {
    call.correlationId = ++state.calls;
    subscriber = state.functions.contains(function) ? state.subscriber : nullptr;
  });
  const auto tell = [&] {
    if (subscriber != nullptr) {
      subscriber(cupti().subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, function, &call);
    }
  };
  tell();
  body(call.correlationId);
  call.callbackSite = CUPTI_API_EXIT;
  tell();
}

// NOLINTBEGIN(readability-*): NVIDIA's names and signatures
extern "C" {

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = has_fault("later-cupti") ? 140'000 : CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* data) {
  if (has_fault("profiler") || cupti().subscriber != nullptr) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  return change([&](cupti_state& state) {
    state.subscriber = callback;
    state.subscriber_data = data;
  });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  return change([](cupti_state& state) {
    state.subscriber = nullptr;
    state.functions.clear();
  });
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t function, const char** name) {
  *name = name_of_function(function);
  return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId function) {
  return change([&](cupti_state& state) { state.functions.insert(function); });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take) {
  return change([&](cupti_state& state) {
    state.lend = lend;
    state.take = take;
  });
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (has_fault("crash")) {
    std::_Exit(9);
  }
  return change([&](cupti_state& state) { state.kinds.insert(kind); });
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return change([&](cupti_state& state) { state.kinds.erase(kind); });
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  return change([&](cupti_state& state) {
    state.records.push_back(
        {.stream = {.kind = kind, .streamId = 8, .priority = static_cast<std::uint32_t>(-2)}});
  });
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  return change([](cupti_state&) { flush(); });
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t filled,
                                       CUpti_Activity** record) {
  std::uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(any_record);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  *dropped = has_fault("drops") ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = cupti_time();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetContextId(CUcontext context, std::uint32_t* id) {
  *id = id_of(context);
  return CUPTI_SUCCESS;
}

/// Whether anything is being traced.
int stand_in_is_tracing() {
  const std::scoped_lock lock{cupti().guard};
  return cupti().kinds.empty() ? 0 : 1;
}

int stand_in_is_subscribed() {
  const std::scoped_lock lock{cupti().guard};
  return cupti().subscriber != nullptr ? 1 : 0;
}
}
// NOLINTEND(readability-*)

}  // namespace cotenant::testing
