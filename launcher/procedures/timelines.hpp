#pragma once

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

/// Throws input_error for a plan that cannot be traced.
void check_timelines(const results& planned);

/// --trace: records one short, uncounted trial of each measured point. False if one failed.
bool record_timelines(const run_context& context);

}  // namespace cotenant::launcher
