#pragma once

#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// The window of a scenario whose `duration` is not given: the whole of its longest trace, or else
/// the longest that its workloads ask for. Throws input_error if a trace is too long for any
/// window.
nanoseconds default_duration(const model::scenario& scenario);

/// The window that holds a trace so many times at this rate, and not the arrival after that.
nanoseconds time_to_replay(const trace_facts& trace, double rate, double times = 1);

}  // namespace cotenant::launcher
