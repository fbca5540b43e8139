#include "ipc/control.hpp"

namespace cotenant::ipc {

namespace {

// A wake-up can be missed, and the process that should send it can die.
constexpr std::chrono::milliseconds longest_sleep{250};

}  // namespace

void control::advance(directive next) {
  const auto wanted = static_cast<std::uint32_t>(next);
  std::uint32_t seen = directive_.load();
  while (seen < wanted && !directive_.compare_exchange_weak(seen, wanted)) {
  }
  futex_wake_all(directive_);
  futex_wake_all(round_);
}

void control::stop_round() { stopping_.store(1); }

void control::begin_round() {
  closes_ns_.store(0);
  stopping_.store(0);
  ++round_;
  futex_wake_all(round_);
}

void control::await_directive(directive seen) const {
  futex_wait(directive_, static_cast<std::uint32_t>(seen), longest_sleep);
}

void control::await_round(std::uint32_t seen) const { futex_wait(round_, seen, longest_sleep); }

void control::publish(const ipc::window& window) {
  warm_up_ns_.store(window.warm_up_begins.time_since_epoch().count(), std::memory_order_relaxed);
  opens_ns_.store(window.opens.time_since_epoch().count(), std::memory_order_relaxed);
  closes_ns_.store(window.closes.time_since_epoch().count(), std::memory_order_seq_cst);
}

observer_request control::ask_observers(observer_order order) {
  request_ = (request_ | 0xffU) + 1 + static_cast<std::uint32_t>(order);
  futex_wake_all(request_);
  return current_request();
}

void control::await_request(observer_request seen) const {
  futex_wait(request_, seen.word, longest_sleep);
}

}  // namespace cotenant::ipc
