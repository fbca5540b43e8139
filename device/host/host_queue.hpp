#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <variant>
#include <vector>

#include "device/device.hpp"
#include "ipc/control.hpp"
#include "ipc/system/clock.hpp"

namespace cotenant::device {

class host_queue;

/// A place in a queue: reached once that many of its commands have run.
struct ticket {
  host_queue* queue = nullptr;
  std::uint64_t position = 0;

  [[nodiscard]] bool reached() const;
  void await(wait_mode wait) const;
};

/// A count that threads wait on. Raising it makes a system call only if one of them is asleep.
class alignas(ipc::cache_line_bytes) progress_count {
 public:
  [[nodiscard]] std::uint64_t value() const { return value_.load(); }
  void raise_to(std::uint64_t value);
  void await(std::uint64_t wanted, wait_mode wait);

 private:
  std::atomic<std::uint64_t> value_{0};
  std::atomic<int> sleepers_{0};
  ipc::futex_word wakeups_{0};
};

/// The host's hardware queue: a thread that runs commands in order. Any thread may push, lock-free.
class host_queue : public immovable {
 public:
  struct stop {};
  /// Copy, run a kernel, wait for another queue, or note the time.
  using command = std::variant<stop, transfer, kernel_call, ticket, std::atomic<ipc::instant>*>;

  host_queue();
  ~host_queue() override;

  /// Waits only when the queue is full.
  ticket push(const command& next);

  /// Reached when all that has been pushed so far has run.
  ticket end() { return {.queue = this, .position = pushed_.value()}; }

 private:
  friend ticket;

  void serve();

  std::vector<command> ring_;
  alignas(ipc::cache_line_bytes) std::atomic<std::uint64_t> claimed_{0};
  progress_count pushed_;
  progress_count finished_;
  std::jthread thread_;
};

}  // namespace cotenant::device
