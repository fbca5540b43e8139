#include "device/host/host_queue.hpp"

#include <cstring>

namespace cotenant::device {
namespace {

constexpr std::size_t ring_commands = 1024;

// Tens of microseconds: longer than the pause between a busy stream's commands, so that a busy
// queue never sleeps and an idle one soon does.
constexpr int polls_before_sleeping = 100;

void run_copy(const transfer& what) {
  std::memcpy(what.to, what.from, what.bytes);
  if (what.second_at != 0) {
    std::memcpy(static_cast<char*>(what.to) + what.second_at,
                static_cast<const char*>(what.from) + what.second_at, what.bytes);
  }
}

}  // namespace

void progress_count::raise_to(std::uint64_t value) {
  value_.store(value);
  if (sleepers_.load() != 0) {
    ++wakeups_;
    ipc::futex_wake_all(wakeups_);
  }
}

void progress_count::await(std::uint64_t wanted, wait_mode wait) {
  while (value() < wanted) {
    if (wait == wait_mode::spin) {
      std::this_thread::yield();  // the thread that it waits for may need this CPU
      continue;
    }
    const std::uint32_t seen = wakeups_.load();
    ++sleepers_;
    if (value() < wanted) {
      ipc::futex_wait(wakeups_, seen, std::chrono::seconds{1});
    }
    --sleepers_;
  }
}

bool ticket::reached() const { return queue == nullptr || queue->finished_.value() >= position; }

void ticket::await(wait_mode wait) const {
  if (queue != nullptr) {
    queue->finished_.await(position, wait);
  }
}

host_queue::host_queue() : ring_(ring_commands), thread_([this] { serve(); }) {}

host_queue::~host_queue() { push(stop{}); }

ticket host_queue::push(const command& next) {
  const std::uint64_t position = claimed_.fetch_add(1);
  if (position >= ring_commands) {
    finished_.await(position - ring_commands + 1, wait_mode::block);
  }
  ring_[position % ring_commands] = next;
  pushed_.await(position, wait_mode::spin);  // for threads that claimed earlier places
  pushed_.raise_to(position + 1);
  return {.queue = this, .position = position + 1};
}

void host_queue::serve() {
  const auto await_soon = [](progress_count& count, std::uint64_t wanted) {
    for (int poll = 0; poll < polls_before_sleeping && count.value() < wanted; ++poll) {
      std::this_thread::yield();
    }
    count.await(wanted, wait_mode::block);
  };
  for (std::uint64_t position = 0;; ++position) {
    await_soon(pushed_, position + 1);
    const command& next = ring_[position % ring_commands];
    if (const auto* copied = std::get_if<transfer>(&next)) {
      run_copy(*copied);
    } else if (const auto* kernel = std::get_if<kernel_call>(&next)) {
      (*kernel)(nullptr);
    } else if (const auto* earlier = std::get_if<ticket>(&next)) {
      await_soon(earlier->queue->finished_, earlier->position);
    } else if (const auto* stamp = std::get_if<std::atomic<ipc::instant>*>(&next)) {
      (*stamp)->store(ipc::now());
    } else {
      return;
    }
    finished_.raise_to(position + 1);
  }
}

}  // namespace cotenant::device
