#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include "device/device.hpp"
#include "ipc/group/group.hpp"
#include "model/results/trial.hpp"

namespace cotenant::workloads {

/// A result that differs from the one worked out on the host.
class wrong_result : public std::runtime_error {
 public:
  wrong_result(std::size_t element, float found, float answer)
      : std::runtime_error(fmt::format("wrong result: element {} is {} but should be {}", element,
                                       found, answer)) {}
};

inline void check_element(std::size_t element, float found, float answer) {
  if (found != answer) {
    throw wrong_result(element, found, answer);
  }
}

/// One query in flight. The query loop calls these in order, and times `prepare` to `await`.
class query_lane : public immovable {
 public:
  /// Changes the inputs, so that a stale result cannot pass for this query's.
  virtual void prepare() = 0;
  /// Issues the query without waiting for it.
  virtual void submit() = 0;
  /// Whether `await` would return at once.
  [[nodiscard]] virtual bool finished() = 0;
  virtual void await() = 0;
  /// Throws wrong_result.
  virtual void check() = 0;
};

/// The half of a workload that runs inside a worker.
class workload_run : public immovable {
 public:
  /// The loop uses them round-robin. There is at least one.
  [[nodiscard]] virtual std::vector<query_lane*> lanes() = 0;
  /// The stream on which the worker counts its compute units.
  [[nodiscard]] virtual device::stream& first_stream() = 0;
  /// Before the barrier: runs one query in each lane and checks it, which also loads the kernels.
  virtual void verify() = 0;
  /// Called whenever the loop stops, with nothing in flight.
  virtual void rest() {}
  /// After the window: checks what is too slow to check for each query.
  virtual void check_everything() {}
  /// After each window: records what it was granted, and what only it has measured.
  virtual void describe(worker_result& /*result*/) {}
};

/// What a run half is made from. The context outlives the run, but the settings do not.
struct run_site {
  device::context& context;
  const model::settings& settings;
  int rank = 0;
  std::uint64_t seed = 0;
  ipc::group* group = nullptr;  ///< Null unless the spec describes a group. It outlives the run.
};

/// The run half of the workload that the settings name. The build writes this function from the
/// list in workloads/CMakeLists.txt.
std::unique_ptr<workload_run> make_listed_run(const run_site& site);

}  // namespace cotenant::workloads
