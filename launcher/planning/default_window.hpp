#pragma once

#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// The window of a scenario whose `duration` is not given: the whole of its longest trace, or else
/// the longest that its workloads ask for. Throws input_error if a trace is too long for any
/// window.
nanoseconds default_duration(const model::scenario& scenario);

}  // namespace cotenant::launcher
