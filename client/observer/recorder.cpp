#include "client/observer/recorder.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

#include <boost/core/demangle.hpp>

namespace cotenant::client {

namespace {

constexpr std::size_t buffer_bytes = 1 << 20;
constexpr int most_buffers = 64;
constexpr std::size_t most_names = 2000;
constexpr std::size_t longest_name = 200;

// Plain KERNEL records would make kernels run one at a time.
constexpr std::array recorded_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

bool has_part(std::string_view name, std::string_view part) {
  return name.find(part) != std::string_view::npos;
}

bool copies(std::string_view name) { return name.starts_with("cuMemcpy"); }
bool fills(std::string_view name) { return name.starts_with("cuMemset"); }
bool synchronizes(std::string_view name) { return has_part(name, "Synchronize"); }

std::int64_t since_opening(ipc::instant time, const ipc::window& window) {
  return (time - window.opens).count();
}

bool is_on_host(std::uint8_t kind) {
  return kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
}

void describe_copy(const CUpti_ActivityMemcpy5& copy, activity& into) {
  into.size = static_cast<std::int64_t>(copy.bytes);
  if (is_on_host(copy.srcKind) == is_on_host(copy.dstKind)) {
    into.variant = activity_variant::within_device;
    return;
  }
  into.engine = is_on_host(copy.srcKind) ? engine::upload : engine::download;
  if (copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
      copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) {
    into.variant = activity_variant::pageable;
  }
}

}  // namespace

recorder::recorder(driver_calls& calls, recording_scope scope) : scope_(std::move(scope)) {
  instance = this;
  calls.listen(
      [](std::string_view name) {
        return launches(name) || fills(name) || copies(name) || synchronizes(name);
      },
      [this](const CUpti_CallbackData& call) { note_call(call); });
}

void recorder::start() {
  // Another profiler may have had the buffers since the last time.
  if (!COTENANT_CUPTI(cuptiActivityRegisterCallbacks, &lend_buffer, &take_buffer)) {
    throw std::runtime_error("CUPTI would not record this process");
  }
  std::uint64_t cupti_now = 0;
  COTENANT_CUPTI(cuptiGetTimestamp, &cupti_now);
  const std::int64_t monotonic_now = ipc::now().time_since_epoch().count();
  {
    const std::scoped_lock lock{guard_};
    cupti_to_monotonic_ns_ = monotonic_now - static_cast<std::int64_t>(cupti_now);
    contents_ = {};
  }
  recording_ = true;
  for (const CUpti_ActivityKind kind : recorded_kinds) {
    if (!COTENANT_CUPTI(cuptiActivityEnable, kind)) {
      throw std::runtime_error("CUPTI cannot record kernels on this device, or with this driver");
    }
  }
}

bool recorder::stop() {
  for (const CUpti_ActivityKind kind : recorded_kinds) {
    COTENANT_CUPTI(cuptiActivityDisable, kind);
  }
  recording_ = false;
  // A forced flush while a kernel is under way makes CUPTI leak memory for each recorded launch.
  const ipc::instant deadline = ipc::now() + std::chrono::milliseconds{500};
  while (scope_.is_burst && COTENANT_CUPTI(cuptiActivityFlushAll, 0) && buffers_lent_ > 0 &&
         ipc::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  std::size_t dropped = 0;
  const bool flushed = (scope_.is_burst && buffers_lent_ == 0) ||
                       COTENANT_CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  COTENANT_CUPTI(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  return flushed && dropped == 0;
}

void recorder::deliver(ipc::observer_message& answer, std::optional<std::uint32_t> masked) {
  if (!scope_.is_burst) {
    COTENANT_CUPTI(cuptiActivityEnableAndDump, CUPTI_ACTIVITY_KIND_STREAM);  // for their priorities
    COTENANT_CUPTI(cuptiActivityDisable, CUPTI_ACTIVITY_KIND_STREAM);
  }
  const bool is_whole = stop();
  contents seen;
  {
    const std::scoped_lock lock{guard_};
    std::swap(seen, contents_);
  }
  if (!is_whole) {
    throw std::runtime_error("CUPTI lost some of its records");
  }
  for (const auto& [place, count] : seen.kernels) {
    answer.workers[place.first].unmasked_kernels += masked && place.second != masked ? count : 0;
  }
  for (const std::size_t worker : scope_.workers) {
    answer.workers[worker].complete_until_ns = seen.complete_until_ns;
    answer.workers[worker].priorities = seen.priorities;
  }
  answer.activities = std::move(seen.activities);
  answer.waits = std::move(seen.waits);
  answer.names.resize(seen.names.size());
  for (const auto& [name, index] : seen.names) {
    answer.names[static_cast<std::size_t>(index)] =
        boost::core::demangle(name.c_str()).substr(0, longest_name);
  }
}

void recorder::note_call(const CUpti_CallbackData& call) {
  // Calls that only queue work take microseconds, unless they have to wait after all.
  constexpr std::chrono::microseconds slowest_queueing{50};
  const ipc::instant time = ipc::now();
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  if (entering) {
    *call.correlationData = static_cast<std::uint64_t>(time.time_since_epoch().count());
  }
  const ipc::instant entered{nanoseconds{static_cast<std::int64_t>(*call.correlationData)}};
  const auto window = recording_ ? scope_.window() : std::nullopt;
  if (!window || entered >= window->closes || entered < window->warm_up_begins) {
    return;
  }
  const std::string_view name = call.functionName;
  const bool waits = synchronizes(name) || (copies(name) && !has_part(name, "Async"));
  const std::int64_t time_ns = since_opening(time, *window);
  if (entering && !synchronizes(name)) {
    const issuing_call issued{.worker = static_cast<int>(scope_.calling_worker()),
                              .time_ns = time_ns};
    const std::scoped_lock lock{guard_};
    if (contents_.has_room(contents_.calls.size(), time_ns)) {
      contents_.calls[call.correlationId] = issued;
    }
  } else if (!entering && time > window->opens &&
             (waits || (copies(name) && time - entered > slowest_queueing) ||
              (scope_.is_burst && name.starts_with("cuGraphLaunch")))) {
    const host_wait wait{.worker = static_cast<int>(scope_.calling_worker()),
                         .is_explicit = waits,
                         .from_ns = since_opening(entered, *window),
                         .to_ns = time_ns};
    const std::scoped_lock lock{guard_};
    if (contents_.has_room(contents_.waits.size(), wait.from_ns)) {
      contents_.waits.push_back(wait);
    }
  }
}

bool recorder::contents::has_room(std::size_t size, std::int64_t time_ns) {
  if (size < ipc::most_recorded_operations) {
    return true;
  }
  complete_until_ns = std::min(complete_until_ns, time_ns);
  return false;
}

template <class Record>
activity* recorder::keep(const Record& record, const ipc::window& window) {
  const auto on_our_clock = [&](std::uint64_t time) {
    return since_opening(
        ipc::instant{nanoseconds{static_cast<std::int64_t>(time) + cupti_to_monotonic_ns_}},
        window);
  };
  const std::int64_t start_ns = on_our_clock(record.start);
  const auto call = contents_.calls.find(record.correlationId);
  const issuing_call issued =
      call != contents_.calls.end()
          ? call->second
          : issuing_call{.worker = static_cast<int>(scope_.workers.front()), .time_ns = start_ns};
  // An operation that had not finished when it was flushed has no times.
  if (record.start == 0 || record.end < record.start || on_our_clock(record.end) <= 0 ||
      issued.time_ns >= since_opening(window.closes, window) ||
      !contents_.has_room(contents_.activities.size(), issued.time_ns)) {
    return nullptr;
  }
  return &contents_.activities.emplace_back(
      activity{.worker = issued.worker,
               .stream = static_cast<int>(record.streamId),
               .start_ns = start_ns,
               .end_ns = on_our_clock(record.end),
               .queue = static_cast<int>(record.channelID),
               .issued_ns = std::min(issued.time_ns, start_ns),
               .device = static_cast<int>(record.deviceId)});
}

void recorder::note_kernel(const CUpti_ActivityKernel9& kernel, const ipc::window& window) {
  activity* const kept = keep(kernel, window);
  if (kept == nullptr) {
    return;
  }
  kept->variant = kernel.graphId != 0 ? activity_variant::in_graph : activity_variant::plain;
  kept->size = std::int64_t{kernel.gridX} * kernel.gridY * kernel.gridZ;
  const int threads = kernel.blockX * kernel.blockY * kernel.blockZ;
  kept->block = {threads, threads * kernel.registersPerThread,
                 kernel.staticSharedMemory + kernel.dynamicSharedMemory};
  kept->cluster =
      std::max(static_cast<int>(kernel.clusterX * kernel.clusterY * kernel.clusterZ), 1);
  const std::string_view name = kernel.name != nullptr ? kernel.name : "";
  if (const auto known = contents_.names.find(name); known != contents_.names.end()) {
    kept->name = known->second;
  } else if (contents_.names.size() < most_names) {
    kept->name = static_cast<int>(contents_.names.size());
    contents_.names.emplace(name, kept->name);
  }
  ++contents_.kernels[{static_cast<std::size_t>(kept->worker), kernel.contextId}];
}

// Later versions of these records only add fields at the end.
#if CUDA_VERSION >= 13000
static_assert(offsetof(CUpti_ActivityKernel9, channelID) ==
              offsetof(CUpti_ActivityKernel10, channelID));
static_assert(offsetof(CUpti_ActivityMemcpy5, channelID) ==
              offsetof(CUpti_ActivityMemcpy6, channelID));
#endif

void recorder::note_record(const CUpti_Activity& record, const ipc::window& window) {
  const std::scoped_lock lock{guard_};
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    note_kernel(reinterpret_cast<const CUpti_ActivityKernel9&>(record), window);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
    // A copy from host to host uses neither the device nor its link.
    if (activity* const kept =
            is_on_host(copy.srcKind) && is_on_host(copy.dstKind) ? nullptr : keep(copy, window)) {
      describe_copy(copy, *kept);
    }
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    if (activity* const kept =
            keep(reinterpret_cast<const CUpti_ActivityMemset4&>(record), window)) {
      kept->variant = activity_variant::within_device;  // with no bytes, since it copies none
    }
  } else if (record.kind == CUPTI_ACTIVITY_KIND_STREAM) {
    const auto& stream = reinterpret_cast<const CUpti_ActivityStream&>(record);
    contents_.priorities[static_cast<int>(stream.streamId)] = static_cast<int>(stream.priority);
  }
}

void recorder::lend_buffer(std::uint8_t** memory, std::size_t* bytes, std::size_t* most_records) {
  // Without a buffer CUPTI drops records, and says how many.
  recorder& self = *instance;
  *memory =
      self.buffers_lent_ < most_buffers ? new (std::nothrow) std::uint8_t[buffer_bytes] : nullptr;
  *bytes = *memory != nullptr ? buffer_bytes : 0;
  *most_records = 0;
  self.buffers_lent_ += *memory != nullptr ? 1 : 0;
}

void recorder::take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* memory,
                           std::size_t /*bytes*/, std::size_t filled) {
  recorder& self = *instance;
  auto* const next_record = COTENANT_FIND(cupti_library(), cuptiActivityGetNextRecord);
  const auto window = self.scope_.window();
  for (CUpti_Activity* record = nullptr;
       window && call_cupti(next_record, memory, filled, &record);) {
    self.note_record(*record, *window);
  }
  self.buffers_lent_ -= memory != nullptr ? 1 : 0;
  delete[] memory;
}

}  // namespace cotenant::client
