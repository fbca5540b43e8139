#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/buffer.hpp"
#include "device/kernel_call.hpp"
#include "device/profiler_ranges.hpp"
#include "model/scenario/device_info.hpp"
#include "model/settings/settings.hpp"
#include "model/support/immovable.hpp"

// All that the pipeline and the probes may ask of a back end. Failures are exceptions that name the
// failed call. tests/conformance holds every back end to it.
namespace cotenant::device {

enum class copy_direction : std::uint8_t { upload, download, within_device };

struct transfer {
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  copy_direction direction = copy_direction::upload;
  /// If not 0, a second piece of the same length is copied, at this offset from `from` and `to`.
  std::size_t second_at = 0;
};

enum class event_use : std::uint8_t { ordering, timing };

/// The point in a stream at which it was last recorded.
class event : public immovable {
 public:
  virtual void synchronize() = 0;
  [[nodiscard]] virtual bool reached() const = 0;

  /// Both must be timing events that have been reached.
  [[nodiscard]] virtual nanoseconds since(const event& earlier) const = 0;
};

/// Operations that were recorded once, to be issued again and again.
class graph : public immovable {
 public:
  /// Issues the operations on the stream that captured them.
  virtual void launch() = 0;
};

/// Runs its operations in order, and returns from each call without waiting for it.
class stream : public immovable {
 public:
  virtual void copy(const transfer& what) = 0;
  virtual void launch(const kernel_call& kernel) = 0;
  virtual void record(event& marker) = 0;

  /// Holds later operations until the marker's latest recording, as of this call, is reached.
  virtual void wait_for(const event& marker) = 0;

  /// Stores a value in mapped memory, once all that the earlier operations wrote is visible.
  virtual void write_value(std::uint64_t* address, std::uint64_t value) = 0;

  /// Holds later operations until mapped memory holds this value or more. There is no time limit,
  /// and other streams that share the hardware queue may be held too.
  virtual void wait_for_value(std::uint64_t* address, std::uint64_t least) = 0;
  virtual void synchronize() = 0;
  [[nodiscard]] virtual bool idle() const = 0;

  /// Records what `issue` does, without running it. Other streams join in by waiting for an event
  /// of this one, and it has to wait for them at the end. All that `issue` uses outlives the graph.
  virtual std::unique_ptr<graph> capture(std::function<void()> issue) = 0;

  /// The priority that was granted, which may differ from the one asked for.
  [[nodiscard]] virtual int priority() const = 0;
  [[nodiscard]] virtual bool blocking() const = 0;
};

/// What an opened device turned out to be.
struct device_facts {
  bool is_host = false;
  std::optional<std::string> id;
  int units = 0;  ///< The units within the mask, if there is one.
  bool unit_ids_distinct = true;
  int highest_priority = 0;  ///< Lower numbers are more urgent.
  int lowest_priority = 0;
  std::optional<bool> mps_client;
  std::optional<double> clock_ticks_per_s;  ///< Rate of the clock that kernels read.
  profiler_ranges profiler;

  /// A kernel's time limit in clock ticks. AMD's clock runs at 25 or 100 MHz. Old runtimes do not
  /// say which, so the faster is assumed.
  [[nodiscard]] std::uint64_t ticks_in(nanoseconds time) const {
    return static_cast<std::uint64_t>(to_seconds(time) * clock_ticks_per_s.value_or(100e6));
  }
};

/// One worker's use of a device, from the thread that opened it. It outlives what it creates.
class context : public immovable {
 public:
  [[nodiscard]] virtual const device_facts& facts() const = 0;
  virtual buffer allocate(std::size_t bytes, memory_place place) = 0;
  virtual std::unique_ptr<stream> create_stream(stream_kind kind, int priority) = 0;
  virtual std::unique_ptr<event> create_event(event_use use) = 0;
};

struct device_request {
  int index = 0;
  unit_set units;  ///< Empty for all.
  wait_mode wait = wait_mode::spin;
};

/// A GPU runtime, or the host. A process has one. Workers that are threads of the process share it.
class backend : public immovable {
 public:
  [[nodiscard]] virtual backend_kind kind() const = 0;

  /// Creates no context. Throws, with the reason, if there is no usable device.
  virtual std::vector<device_info> describe() = 0;
  virtual std::unique_ptr<context> open(const device_request& request) = 0;
};

/// Each back end defines this, and an executable links one back end.
std::unique_ptr<backend> make_backend();

}  // namespace cotenant::device
