#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "workloads/sliced/run/query_memory.hpp"
#include "workloads/sliced/run/submission.hpp"
#include "workloads/sliced/run/verifier.hpp"

namespace cotenant::workloads {

/// One query in flight: its memory, its way to the device, and the checks of its results.
class lane : public immovable {
 public:
  using submission_maker = std::function<std::unique_ptr<submission>(const query_memory&)>;

  lane(device::context& context, const workloads::arithmetic& arithmetic,
       const model::settings& settings, std::uint64_t seed,
       const submission_maker& make_submission);

  /// Runs one query onto poisoned outputs, checks all of them, and poisons them again.
  void verify();

  /// Changes the inputs for the next query.
  void prepare();

  [[nodiscard]] submission& query() const { return *query_; }

  /// Checks the results whose inputs `prepare` changed.
  void check() const { verifier_.check_query(); }

  /// Checks the whole output of the last query.
  void check_everything();

 private:
  void poison_outputs();
  void copy_whole(float* to, const float* from, device::copy_direction direction);

  memory_kind kind_;
  query_memory memory_;
  verifier verifier_;
  std::unique_ptr<submission> query_;
};

}  // namespace cotenant::workloads
