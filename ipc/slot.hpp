#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ipc/control.hpp"
#include "ipc/phase.hpp"
#include "ipc/tally.hpp"

namespace cotenant::ipc {

/// The queries that began inside the window. `first` and `last` are their start times.
struct query_starts {
  std::uint64_t count = 0;
  instant last;
  std::array<instant, 8> earliest;

  void add(instant time) {
    if (count < earliest.size()) {
      earliest.at(count) = time;
    }
    ++count;
    last = time;
  }
};

/// Set in `launches` by an observer that cannot count them.
constexpr std::uint64_t launches_uncounted = std::uint64_t{1} << 63U;

/// The fixed part of a slot. The slot's text follows it.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the launcher polls the first line only
struct alignas(cache_line_bytes) slot_state {
  std::atomic<std::uint32_t> reached{0};
  std::atomic<std::uint32_t> failed{0};
  std::atomic<std::uint32_t> claims{0};
  std::atomic<std::uint64_t> heartbeat{0};
  std::atomic<std::uint64_t> text_bytes{0};
  std::atomic<std::int32_t> pid{0};     ///< The process that joined.
  std::atomic<std::uint32_t> round{0};  ///< The last round whose contract it has read.
  /// Number of queries that a program has begun in this round, or 0 once it has stopped.
  std::atomic<std::uint64_t> begun{0};
  /// In the slot of a tenant's first worker: the next arrival of the tenant's shared queue.
  std::atomic<std::uint64_t> next_ticket{0};
  std::atomic<std::int32_t> thread{0};  ///< The thread that takes the queries.
  query_starts starts;
  std::atomic<std::uint64_t> launches{0};  ///< Kernel launches, where the observer counts them.
  /// Requests that a server's replica has not answered yet.
  std::atomic<std::uint64_t> outstanding{0};
  std::atomic<std::int64_t> first_run_ns{0};  ///< When a job finished its first run.
  /// In the first slot: a job that starts in turn is loading.
  std::atomic<std::uint32_t> turn_taken{0};
  alignas(cache_line_bytes) tally counters;
};

/// A view of one worker's part of the segment. The worker writes it; the launcher reads it and
/// trusts nothing.
class slot {
 public:
  slot(slot_state& state, std::span<char> text) : state_(&state), text_(text) {}

  void enter(phase next) const;

  /// True for the first caller only: a program's children inherit the segment's path.
  [[nodiscard]] bool claim() const { return state_->claims.fetch_add(1) == 0; }

  /// Shows that the worker is not hung. It has one writer, so it needs no locked instruction.
  void beat() const { state_->heartbeat.store(heartbeat() + 1, std::memory_order_relaxed); }

  /// Stores the report and enters `done`. Throws std::length_error if it does not fit.
  void finish(std::string_view report) const;

  /// Says what the worker is waiting for, in case that takes long.
  void note(std::string_view waiting) const { write(waiting.substr(0, text_.size())); }
  /// Stores the cause of a failure. The phase stays, so that the message can name it.
  void fail(std::string_view cause) const;

  [[nodiscard]] phase reached() const;
  [[nodiscard]] std::uint64_t heartbeat() const {
    return state_->heartbeat.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::optional<std::string> failure() const;
  [[nodiscard]] std::string text() const;
  /// Direct access, for the members whose values need no checking.
  [[nodiscard]] slot_state& state() const { return *state_; }
  [[nodiscard]] tally& counters() const { return state_->counters; }

 private:
  void write(std::string_view text) const;

  slot_state* state_;
  std::span<char> text_;
};

}  // namespace cotenant::ipc
