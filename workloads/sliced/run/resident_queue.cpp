// Two other ways to save calls are not offered: polling a completion flag in host memory, and
// batching queries into one launch. The ring beat both in plain CUDA, at 16Ki elements on an H200.

#include "workloads/sliced/run/resident_queue.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>

namespace cotenant::workloads {
namespace {

// This many fill a PCIe 5 link with small queries.
constexpr int most_servers = 16;

// A kernel that faults stops answering, and only a call of the runtime reports the error.
constexpr std::uint64_t polls_between_error_checks = 1 << 16;

/// Number of server blocks. All must be resident at once, beside those of the tenant's other
/// workers.
std::size_t servers_for(const device::device_facts& facts, const pipeline_settings& settings) {
  const int masks = std::max(static_cast<int>(settings.cu_masks.size()), 1);
  const int sharers =
      settings.cus.rule != unit_rule::all ? 1 : (settings.procs + masks - 1) / masks;
  const int room = facts.units / sharers;
  return static_cast<std::size_t>(
      facts.is_host ? 1
                    : std::clamp(std::min(room, settings.inflight * settings.slice_count()), 1,
                                 most_servers));
}

}  // namespace

class resident_queue::lane_entry final : public submission {
 public:
  lane_entry(resident_queue& ring, std::size_t first_entry)
      : ring_(&ring), first_entry_(first_entry) {}
  ~lane_entry() override {
    try {
      ring_->close();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it was reported before
    }
  }

  void submit() override { end_ = ring_->post(first_entry_); }

  void await() override {
    while (!finished()) {
      ring_->pause();
    }
  }

  [[nodiscard]] bool finished() override { return ring_->has_served(end_); }
  [[nodiscard]] device::stream& stream_at(std::size_t /*index*/) const override {
    return *ring_->stream_;
  }

 private:
  resident_queue* ring_;
  std::size_t first_entry_;
  std::uint64_t end_ = 0;
};

resident_queue::resident_queue(device::context& context, const workloads::arithmetic& arithmetic,
                               const pipeline_settings& settings, int priority)
    : wait_(settings.wait),
      shares_cpus_(context.facts().is_host),
      slices_(static_cast<std::size_t>(settings.slice_count())),
      task_count_(slices_ * static_cast<std::size_t>(settings.inflight)),
      mailbox_memory_(
          context.allocate(most_servers * sizeof(ring_mailbox), device::memory_place::mapped)),
      task_memory_(context.allocate(task_count_ * sizeof(vectors), device::memory_place::device)),
      mailboxes_(mailbox_memory_.on_host<ring_mailbox>(), servers_for(context.facts(), settings)),
      stream_(context.create_stream(settings.kind, priority)),
      kernel_(arithmetic.resident_kernel({.mailboxes = mailbox_memory_.on_device<ring_mailbox>(),
                                          .tasks = task_memory_.on_device<vectors>(),
                                          .task_count = static_cast<std::uint32_t>(task_count_),
                                          .servers = static_cast<std::uint32_t>(mailboxes_.size()),
                                          .lease_ticks = context.facts().ticks_in(ring_lease)})) {
  std::ranges::fill(mailboxes_, ring_mailbox{});
}

std::unique_ptr<submission> resident_queue::add_lane(const query_memory& memory) {
  const std::size_t first_entry = tasks_.size();
  for (const auto [first, count] : memory.slices()) {
    tasks_.push_back(memory.on_device().part(first, count));
  }
  if (tasks_.size() == task_count_) {
    stream_->copy({task_memory_.on_device<void>(), tasks_.data(), task_count_ * sizeof(vectors),
                   device::copy_direction::upload});
    stream_->synchronize();
  }
  return std::make_unique<lane_entry>(*this, first_entry);
}

void resident_queue::keep_resident() {
  if (std::atomic_ref{mailboxes_.front().departures}.load(std::memory_order_acquire) == launches_) {
    stream_->launch(kernel_);
    ++launches_;
  }
}

std::uint64_t resident_queue::post(std::size_t first_entry) {
  if (next_task_ % task_count_ != first_entry) {
    throw std::logic_error("a lane submitted out of its turn in the ring");
  }
  for (const std::uint64_t end = next_task_ + slices_; next_task_ < end; ++next_task_) {
    std::atomic_ref{mailboxes_[next_task_ % mailboxes_.size()].posted}.store(
        (next_task_ / mailboxes_.size()) + 1, std::memory_order_release);
  }
  keep_resident();
  return next_task_;
}

bool resident_queue::has_served(std::uint64_t end) {
  // Each server takes its tasks in order, so only its last one of the query counts.
  for (std::uint64_t task = end - std::min(slices_, mailboxes_.size()); task < end; ++task) {
    if (std::atomic_ref{mailboxes_[task % mailboxes_.size()].served}.load(
            std::memory_order_acquire) <= task / mailboxes_.size()) {
      keep_resident();
      if (++empty_polls_ % polls_between_error_checks == 0) {
        static_cast<void>(stream_->idle());
      }
      return false;
    }
  }
  empty_polls_ = 0;
  return true;
}

void resident_queue::pause() const {
  if (wait_ == wait_mode::block) {
    std::this_thread::sleep_for(std::chrono::microseconds{1});  // a kernel cannot wake a thread
  } else if (shares_cpus_) {
    std::this_thread::yield();
  }
}

void resident_queue::close() {
  for (ring_mailbox& each : mailboxes_) {
    std::atomic_ref{each.posted}.store(ring_closed, std::memory_order_release);
  }
  stream_->synchronize();
  std::ranges::fill(mailboxes_, ring_mailbox{});
  next_task_ = launches_ = 0;
}

}  // namespace cotenant::workloads
