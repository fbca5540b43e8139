#pragma once

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

/// --explain: runs each suspect's remedy, interleaved with a fresh run of the unchanged point.
void explain_points(const run_context& context);

}  // namespace cotenant::launcher
