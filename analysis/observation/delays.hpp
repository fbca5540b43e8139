#pragma once

#include <cstdint>
#include <vector>

#include "analysis/observation/reader.hpp"

namespace cotenant::analysis {

/// A moment in the life of an operation. It is ready once it has been issued and the one before it
/// in its stream has ended:
///
///     issued ........ ready ---------- start ========== end
///            (its own stream)  (delayed)       (running)
enum class edge_kind : std::uint8_t { ready, start, end };

struct edge {
  std::int64_t time_ns = 0;
  edge_kind kind = edge_kind::ready;
  const activity* operation = nullptr;

  [[nodiscard]] std::size_t worker() const { return static_cast<std::size_t>(operation->worker); }

  /// Whether it proves that its process had the device at that moment.
  [[nodiscard]] bool shows_holder() const {
    return kind != edge_kind::ready && operation->is_kernel();
  }
};

/// The edges of all the operations on one device, in order of time. They point into the recording.
std::vector<edge> edges_on(int device, const recording& recorded, const recording_setup& setup);

/// Who had a time-sliced device between two consecutive edges of kernels.
///
/// A kernel's recorded time includes the turns of other processes, so kernels seem to overlap. But
/// a process has the device whenever one of its kernels starts or ends:
///
///     worker 0   [=====|- - - - - - - - - -|====]      one kernel, preempted
///     worker 1            [==] [==] [==]
///     holder      0 0 0 s 1 1 1 1 1 1 1  s  0 0 0      s: a switch
struct time_slice {
  std::vector<std::size_t> holders;  ///< Workers that ran kernels. If several, they count equally.
  std::size_t before = 0;            ///< The worker of the first edge.
  std::size_t after = 0;             ///< The worker of the second.
  std::int64_t switch_from_ns = 0;
  std::int64_t switch_to_ns = 0;
};

/// `open` are the workers that have a kernel which has started and not ended.
time_slice time_slice_between(const edge& first, const edge& second, std::vector<std::size_t> open,
                              const recording_setup& setup);

/// Walks through each device's operations in order of time, and adds to every tenant how long its
/// work ran, and how long it was ready but did not run, by what was running instead.
void add_times_and_delays(const recording& recorded, const recording_setup& setup,
                          std::vector<tenant_observation>& tenants,
                          std::span<delay_account> accounts);

}  // namespace cotenant::analysis
