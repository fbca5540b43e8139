#pragma once

// The formats of traces. Functions that read one row throw input_error with the cause alone.

#include <string>
#include <string_view>
#include <vector>

#include "model/support/csv.hpp"

namespace cotenant::launcher {

using trace_row = std::vector<std::string>;

/// The keys of the object on the first line.
trace_row json_columns(std::string_view text);
parsed_row first_json_row(std::string_view text, const trace_row& columns);

}  // namespace cotenant::launcher
