#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "device/host/host_queue.hpp"

namespace cotenant::device {

/// Deals streams over a limited number of queues, and keeps the null stream's order: it waits for
/// all blocking streams, and they wait for it.
class queue_pool : public immovable {
 public:
  /// A queue, and how far blocking streams have filled it.
  struct member {
    host_queue queue;
    std::atomic<std::uint64_t> blocking_until{0};
    std::atomic<std::uint64_t> null_until{0};
  };

  explicit queue_pool(std::size_t limit) : members_(limit) {}
  ~queue_pool() override;

  /// The next queue in turn, started on first use.
  member& deal();

  /// The null stream's queue.
  member& first();

  ticket push_null(const host_queue::command& next);
  ticket push_blocking(member& to, const host_queue::command& next);

 private:
  member& started(std::size_t index);

  std::mutex dealing_;
  std::size_t dealt_ = 0;
  std::vector<std::unique_ptr<member>> members_;
  std::atomic<std::size_t> started_{0};
};

}  // namespace cotenant::device
