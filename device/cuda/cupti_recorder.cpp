// CUPTI tells when each operation really ran, without the waiting that events around it would
// include.

#include <algorithm>
#include <mutex>

#include "device/gpu/runtime.hpp"
#include "device/gpu/shared_library.hpp"
#include "ipc/system/clock.hpp"
#include "model/results/timeline.hpp"

#ifdef COTENANT_CUPTI_LIBRARY
#include <cupti.h>
#endif

namespace cotenant::device::vendor {

#ifdef COTENANT_CUPTI_LIBRARY

namespace {

/// CUPTI serves a whole process, and its callbacks carry no pointer of ours.
struct cupti_session {
  shared_library library{"libcupti.so." + std::to_string(CUDART_VERSION / 1000),
                         COTENANT_CUPTI_LIBRARY};
  std::mutex guard;
  std::vector<activity> recorded;  ///< With CUPTI's stream ids and clock.

  static cupti_session& get() {
    static auto* const session = new cupti_session;  // CUPTI may call back while the process exits
    return *session;
  }

  template <class Function, class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    auto* const function = library.find<Function>(name);
    return function != nullptr && function(arguments...) == CUPTI_SUCCESS;
  }
};

#define COTENANT_CUPTI(name, ...) cupti_session::get().call<decltype(name)>(#name, __VA_ARGS__)

void lend_buffer(std::uint8_t** memory, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 4 << 20;
  *memory = new std::uint8_t[*bytes];
  *most_records = 0;
}

// Later versions of these records only add fields at the end.
template <class Record>
activity activity_of(const Record& record, model::engine engine) {
  return {.stream = static_cast<int>(record.streamId),
          .engine = engine,
          .start_ns = static_cast<std::int64_t>(record.start),
          .end_ns = static_cast<std::int64_t>(record.end)};
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* memory,
                 std::size_t /*bytes*/, std::size_t filled) {
  cupti_session& session = cupti_session::get();
  const std::scoped_lock lock{session.guard};
  for (CUpti_Activity* record = nullptr;
       COTENANT_CUPTI(cuptiActivityGetNextRecord, memory, filled, &record);) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      session.recorded.push_back(
          activity_of(*reinterpret_cast<const CUpti_ActivityKernel9*>(record), engine::kernel));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
      session.recorded.push_back(activity_of(copy, copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                       ? engine::download
                                                       : engine::upload));
    }
  }
  delete[] memory;
}

class cupti_recorder final : public activity_recorder {
 public:
  explicit cupti_recorder(std::vector<std::uint32_t> stream_ids)
      : stream_ids_(std::move(stream_ids)) {}

  std::vector<activity> collect() override {
    std::uint64_t cupti_now = 0;
    if (!COTENANT_CUPTI(cuptiActivityFlushAll, std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED}) ||
        !COTENANT_CUPTI(cuptiGetTimestamp, &cupti_now)) {
      throw std::runtime_error("CUPTI would not hand over its records");
    }
    const std::int64_t offset =
        ipc::now().time_since_epoch().count() - static_cast<std::int64_t>(cupti_now);
    cupti_session& session = cupti_session::get();
    const std::scoped_lock lock{session.guard};
    std::vector<activity> own;
    for (const activity& each : session.recorded) {
      const auto id = std::ranges::find(stream_ids_, static_cast<std::uint32_t>(each.stream));
      if (id == stream_ids_.end() || each.start_ns == 0 || each.end_ns < each.start_ns) {
        continue;
      }
      own.push_back({.stream = static_cast<int>(id - stream_ids_.begin()),
                     .engine = each.engine,
                     .start_ns = each.start_ns + offset,
                     .end_ns = each.end_ns + offset});
    }
    return own;
  }

 private:
  std::vector<std::uint32_t> stream_ids_;
};

}  // namespace

std::unique_ptr<activity_recorder> record_activity(std::span<const stream_handle> streams) {
  static const bool started =
      COTENANT_CUPTI(cuptiActivityRegisterCallbacks, &lend_buffer, &take_buffer) &&
      COTENANT_CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) &&
      COTENANT_CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMCPY);
  std::vector<std::uint32_t> ids;
  for (stream_handle each : streams) {
    if (!started || !COTENANT_CUPTI(cuptiGetStreamIdEx, CUcontext{}, each, std::uint8_t{0},
                                    &ids.emplace_back())) {
      return nullptr;
    }
  }
  return std::make_unique<cupti_recorder>(std::move(ids));
}

#else

std::unique_ptr<activity_recorder> record_activity(std::span<const stream_handle> /*streams*/) {
  return nullptr;
}

#endif

}  // namespace cotenant::device::vendor
