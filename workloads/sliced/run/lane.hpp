#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "workloads/query_profile.hpp"
#include "workloads/sliced/run/query_memory.hpp"
#include "workloads/sliced/run/submission.hpp"
#include "workloads/sliced/run/verifier.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::workloads {

/// One query in flight: its memory, its way to the device, and the checks of its results.
class lane final : public query_lane {
 public:
  using submission_maker = std::function<std::unique_ptr<submission>(const query_memory&)>;

  lane(device::context& context, const workloads::arithmetic& arithmetic,
       const pipeline_settings& settings, std::uint64_t seed,
       const submission_maker& make_submission);

  /// Runs one query onto poisoned outputs, checks all of them, and poisons them again.
  void verify();

  void prepare() override;
  /// Also computes the CPU's part, while the device works.
  void submit() override;
  [[nodiscard]] bool finished() override { return query_->finished(); }
  void await() override { query_->await(); }
  void check() override { verifier_.check_query(); }
  [[nodiscard]] device::stream& stream_at(std::size_t index) const {
    return query_->stream_at(index);
  }

  /// Checks the whole output of the last query.
  void check_everything();

 private:
  void poison_outputs();
  void copy_whole(float* to, const float* from, device::copy_direction direction);

  const arithmetic* arithmetic_;
  memory_kind kind_;
  query_memory memory_;
  verifier verifier_;
  std::unique_ptr<submission> query_;
  bool has_result_ = false;  ///< At a low rate, a lane may never get a query.
};

}  // namespace cotenant::workloads
