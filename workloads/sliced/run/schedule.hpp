#pragma once

#include <cstdint>
#include <vector>

#include "model/settings/settings.hpp"
#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads {

enum class stage : std::uint8_t {
  upload,
  kernel,
  download,
  hand_over,  ///< The next stream waits for this one.
  null_op,
};

/// One thing that a query issues.
struct step {
  stage what = stage::kernel;
  int slice = 0;
  int stream = 0;
  int pass = 0;  ///< Which of the slice's kernels.

  bool operator==(const step&) const = default;
};

/// Everything that one query issues, in order.
std::vector<step> schedule_of(const pipeline_settings& settings);

}  // namespace cotenant::workloads
