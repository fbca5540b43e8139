#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "worker/operation.hpp"
#include "worker/schedule.hpp"
#include "worker/verifier.hpp"

namespace cotenant {

/// The buffers, streams and operations of one query in flight.
class lane : public immovable {
 public:
  /// `priorities` has one entry for each stream in use.
  lane(device& on, const workload& work, const settings& values, std::span<const int> priorities,
       std::uint64_t seed);
  ~lane() override;

  /// Runs one query onto poisoned outputs, checks all of them, and poisons them again.
  void verify();

  /// Changes the inputs for the next query.
  void prepare();

  /// Issues the query without waiting for it.
  void submit() {
    for (const operation& each : operations_) {
      each.issue();
    }
  }

  /// Returns when the query's results are in host memory.
  void await();

  /// Whether `await` would return at once.
  [[nodiscard]] bool finished() const;

  /// Checks the results whose inputs `prepare` changed.
  void check() const { verifier_.check_query(); }

  /// Checks the whole output of the last query.
  void check_everything();

  [[nodiscard]] std::span<const std::unique_ptr<stream>> streams() const { return streams_; }

 private:
  vectors allocate(device& on, memory_place place, std::size_t count);
  event& new_event(device& on);
  void add_operations(device& on, const workload& work, const settings& values);
  void add_null_operation(const settings& values);
  void poison_outputs();
  void copy_whole(float* to, const float* from, copy_direction direction);

  memory_kind memory_;
  std::vector<slice> slices_;
  std::vector<buffer> buffers_;
  vectors host_;
  vectors device_;
  vectors scratch_;  ///< For the null-stream operation: `a` on the host, `c` on the device.
  verifier verifier_;
  std::vector<std::unique_ptr<event>> events_;
  std::vector<std::unique_ptr<stream>> streams_;
  std::unique_ptr<stream> null_stream_;
  std::vector<operation> operations_;

  // A query is complete when all of these are.
  std::vector<stream*> final_streams_;
  std::vector<event*> final_events_;
};

}  // namespace cotenant
