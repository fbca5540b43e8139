#include "device/host/queue_pool.hpp"

namespace cotenant::device {
namespace {

void raise(std::atomic<std::uint64_t>& mark, std::uint64_t position) {
  for (auto seen = mark.load(); seen < position && !mark.compare_exchange_weak(seen, position);) {
  }
}

void order_after(host_queue& queue, const ticket& earlier) {
  if (earlier.queue != &queue && !earlier.reached()) {
    queue.push(earlier);
  }
}

}  // namespace

queue_pool::~queue_pool() {
  // Queues wait on each other, so none may go while another has work.
  for (std::size_t index = 0; index < started_; ++index) {
    members_[index]->queue.end().await(wait_mode::block);
  }
}

queue_pool::member& queue_pool::started(std::size_t index) {
  if (index == started_) {
    members_[index] = std::make_unique<member>();
    ++started_;
  }
  return *members_[index];
}

queue_pool::member& queue_pool::deal() {
  const std::scoped_lock lock{dealing_};
  return started(dealt_++ % members_.size());
}

queue_pool::member& queue_pool::first() {
  const std::scoped_lock lock{dealing_};
  return started(0);
}

ticket queue_pool::push_null(const host_queue::command& next) {
  member& own = *members_.front();
  for (std::size_t index = 1; index < started_; ++index) {
    order_after(own.queue,
                {.queue = &members_[index]->queue, .position = members_[index]->blocking_until});
  }
  const ticket pushed = own.queue.push(next);
  raise(own.null_until, pushed.position);
  return pushed;
}

ticket queue_pool::push_blocking(member& to, const host_queue::command& next) {
  member& null = *members_.front();
  order_after(to.queue, {.queue = &null.queue, .position = null.null_until});
  const ticket pushed = to.queue.push(next);
  raise(to.blocking_until, pushed.position);
  return pushed;
}

}  // namespace cotenant::device
