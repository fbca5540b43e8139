#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>

#include "ipc/system/futex.hpp"
#include "ipc/tally.hpp"

namespace cotenant::ipc {

/// Two 64-byte cache lines, because CPUs fetch them in pairs.
constexpr std::size_t cache_line_bytes = 128;

/// What the workers are to do. It only ever moves forward.
enum class directive : std::uint8_t { prepare, run, finish, abandon };

/// Ends a wait in a trial that has been abandoned. It is no failure of the worker that waited.
class trial_abandoned : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the trial was abandoned"; }
};

/// What the launcher asks of the observers inside the workers' processes.
enum class observer_order : std::uint8_t { none, hold, describe, record, deliver };

/// An order and its serial number, by which it is answered.
struct observer_request {
  std::uint32_t word = 0;

  [[nodiscard]] observer_order order() const { return static_cast<observer_order>(word & 0xffU); }
  bool operator==(const observer_request&) const = default;
};

/// The start barrier and the common window. The launcher writes it a few times in a trial and
/// workers only read it, except to abandon the trial.
class alignas(cache_line_bytes) control {
 public:
  [[nodiscard]] directive current() const {
    return static_cast<directive>(directive_.load(std::memory_order_acquire));
  }

  void advance(directive next);

  /// Whether workers are to go on starting queries.
  [[nodiscard]] bool running() const {
    return current() == directive::run && stopping_.load(std::memory_order_acquire) == 0;
  }

  /// Ends the load of this round, but not the workers.
  void stop_round();
  /// Withdraws the window and starts the next round. All workers must have reported.
  void begin_round();
  /// The number of the window that the workers are serving, from 0.
  [[nodiscard]] std::uint32_t round() const { return round_.load(std::memory_order_acquire); }

  /// Sleeps for a short while, unless the directive has changed from `seen` or changes meanwhile.
  void await_directive(directive seen) const;
  /// The same for the round.
  void await_round(std::uint32_t seen) const;

  /// A window may be published again, with a later opening or with its close.
  void publish(const ipc::window& window);

  [[nodiscard]] std::optional<ipc::window> published_window() const {
    const std::int64_t closes = closes_ns_.load(std::memory_order_acquire);
    if (closes == 0) {
      return std::nullopt;
    }
    return ipc::window{
        .opens = instant{nanoseconds{opens_ns_.load(std::memory_order_relaxed)}},
        .closes = instant{nanoseconds{closes}},
        .warm_up_begins = instant{nanoseconds{warm_up_ns_.load(std::memory_order_relaxed)}}};
  }

  observer_request ask_observers(observer_order order);
  [[nodiscard]] observer_request current_request() const { return {request_.load()}; }

  /// Sleeps for a short while, unless the request has changed from `seen` or changes meanwhile.
  void await_request(observer_request seen) const;

 private:
  futex_word directive_{0};
  std::atomic<std::int64_t> warm_up_ns_{0};
  std::atomic<std::int64_t> opens_ns_{0};
  std::atomic<std::int64_t> closes_ns_{0};
  futex_word round_{0};
  std::atomic<std::uint32_t> stopping_{0};
  futex_word request_{0};
};

}  // namespace cotenant::ipc
