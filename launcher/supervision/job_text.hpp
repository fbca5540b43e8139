#pragma once

#include <string>

#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// A job as the shared segment holds it: all of it for cotenant's own workers, and each tenant's
/// contract for any worker.
std::string job_text(const model::job& job);

}  // namespace cotenant::launcher
