#pragma once

#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/trial_runner.hpp"

namespace cotenant::launcher {

struct rate_search_request {
  std::size_t point = 0;
  trial_request trial;  ///< With `rate max`.
  int draw = 0;         ///< Not 0 for a pilot.
};

/// One repeat of `rate max`. Each step is shown and recorded as it ends, and a step that the
/// journal holds already is not run again.
trial search_rate(const run_context& context, trial_runner& runner,
                  const rate_search_request& request, const progress& shown);

}  // namespace cotenant::launcher
