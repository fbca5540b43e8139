#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "workloads/sliced/run/ring_view.hpp"
#include "workloads/sliced/run/submission.hpp"

namespace cotenant::workloads {

/// Feeds a worker's queries to a resident kernel through mapped memory, with no call of the runtime
/// for each. The kernel ends by itself after a short lease, and is launched again when needed.
class resident_queue : public immovable {
 public:
  resident_queue(device::context& context, const workloads::arithmetic& arithmetic,
                 const pipeline_settings& settings, int priority);

  /// Call once for each lane. The lanes must then submit round-robin, in this order.
  [[nodiscard]] std::unique_ptr<submission> add_lane(const query_memory& memory);

  /// Ends the kernel, which would hold up whatever else the device is to do. The next query is the
  /// first lane's.
  void close();

 private:
  class lane_entry;

  /// Returns the number of the task after the query's last.
  std::uint64_t post(std::size_t first_entry);
  [[nodiscard]] bool has_served(std::uint64_t end);
  void keep_resident();
  void pause() const;

  wait_mode wait_;
  bool shares_cpus_;
  std::size_t slices_;
  std::size_t task_count_;
  device::buffer mailbox_memory_;
  device::buffer task_memory_;
  std::span<ring_mailbox> mailboxes_;
  std::vector<vectors> tasks_;
  std::unique_ptr<device::stream> stream_;
  device::kernel_call kernel_;
  std::uint64_t next_task_ = 0;
  std::uint64_t launches_ = 0;
  std::uint64_t empty_polls_ = 0;
};

}  // namespace cotenant::workloads
