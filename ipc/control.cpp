#include "ipc/control.hpp"

namespace cotenant::ipc {

void control::advance(directive next) {
  const auto wanted = static_cast<std::uint32_t>(next);
  std::uint32_t seen = directive_.load();
  while (seen < wanted && !directive_.compare_exchange_weak(seen, wanted)) {
  }
  futex_wake_all(directive_);
}

directive control::await_change(directive seen) const {
  while (current() == seen) {
    // Bounded, in case a process died between changing the word and waking its sleepers.
    futex_wait(directive_, static_cast<std::uint32_t>(seen), std::chrono::seconds{1});
  }
  return current();
}

void control::publish(const ipc::window& window) {
  warm_up_ns_.store(window.warm_up_begins.time_since_epoch().count(), std::memory_order_relaxed);
  opens_ns_.store(window.opens.time_since_epoch().count(), std::memory_order_relaxed);
  closes_ns_.store(window.closes.time_since_epoch().count(), std::memory_order_seq_cst);
}

}  // namespace cotenant::ipc
