#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "ipc/group/group.hpp"
#include "model/results/trial.hpp"
#include "workloads/group/group_settings.hpp"
#include "workloads/group/run/group_step.hpp"

namespace cotenant::workloads {

/// Runs a rank's steps in order on one stream, each once its peers are far enough.
///
/// Every rank counts its finished steps in its seat, which is host memory. So the host can always
/// see how far each rank is, and can end any wait by raising the counters. `peer-wait` decides who
/// reads and writes them:
///
///     host     host: poll peer, launch, wait for the kernel, write own
///     stream   stream: wait for value | kernel | write value
///     kernel   stream: spinning kernel | kernel | signalling kernel
///
/// Each operation takes microseconds, so a step's own kernel does the signalling where it can, and
/// the spinning too. With waits on the host it signals to its own thread, which passes that on.
class step_runner : public immovable {
 public:
  struct options {
    peer_wait_mode wait{};
    wait_mode host_wait{};
    std::size_t lanes = 1;
    nanoseconds kernel_limit{};  ///< How long a kernel may spin.
  };

  step_runner(device::context& context, device::stream& queue, const ipc::group& group,
              std::vector<group_step> steps, const options& chosen);

  /// Waits for the stream. In an abandoned trial, no peer is needed for that.
  ~step_runner() override;

  /// Returns the query's number.
  std::uint64_t submit(const group_query& query);

  /// Does what can be done without waiting. True if this rank's part of that query is done.
  [[nodiscard]] bool poll(std::uint64_t query);

  /// Between two polls: gives the CPU up, or waits for a step that only the host can hand on.
  void pause();

  /// Returns the times since the last call, as far as they lay in a window.
  rank_record take_times();

 private:
  [[nodiscard]] std::uint64_t finished_steps() const;
  [[nodiscard]] const group_step& step_at(std::uint64_t step) const;
  [[nodiscard]] std::uint64_t count_needed_by(std::uint64_t step) const;
  [[nodiscard]] std::uint32_t peers_behind(std::uint64_t step) const;
  [[nodiscard]] std::uint64_t* mapped(std::atomic<std::uint64_t>& counter) const;
  [[nodiscard]] bool ends_with_event(std::uint64_t step) const;
  [[nodiscard]] bool has_ended(std::uint64_t step) const;
  void issue_work(std::uint64_t step, const device::counter_orders& orders);
  void issue_with_waits(std::uint64_t step);
  void advance_on_host();
  void note_time(bool is_certain);
  void check_device(ipc::instant time);
  void release_waits_if_abandoned(const std::stop_token& stop) const;

  device::stream* queue_;
  const ipc::group* group_;
  std::vector<group_step> steps_;
  peer_wait_mode wait_;
  bool has_unit_for_each_rank_;
  nanoseconds kernel_limit_;
  std::vector<group_query> queries_;  ///< Those in flight, by their number modulo the lanes.

  // Steps are numbered through all queries.
  std::uint64_t submitted_ = 0;
  std::uint64_t issued_ = 0;
  std::uint64_t handed_on_ = 0;
  device::buffer counter_table_;

  // For waits on the host.
  std::vector<std::unique_ptr<device::event>> step_ends_;
  device::buffer signalled_;  ///< The count that steps signal. Empty if the thread is to sleep.

  rank_record times_;
  ipc::instant noted_;
  std::uint64_t finished_when_noted_ = 0;
  bool is_working_ = false;
  ipc::instant device_checked_;

  // For waits on the device.
  device::buffer seats_;
  std::jthread releaser_;
};

}  // namespace cotenant::workloads
