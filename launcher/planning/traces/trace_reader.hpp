#pragma once

#include "ipc/trace.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::launcher {

constexpr std::size_t most_trace_rows = 10'000'000;
constexpr std::size_t most_trace_bytes = std::size_t{1} << 30U;

/// Reads a trace in CSV or JSON Lines, by `replay-column` and `replay-times`. Throws input_error
/// with the line and the cause.
ipc::trace_builder read_trace(std::string bytes, const tenant_settings& settings);

}  // namespace cotenant::launcher
