#pragma once

#include <functional>

#include "launcher/planning/traces/text_stream.hpp"
#include "model/settings/settings.hpp"
#include "model/support/csv.hpp"

namespace cotenant::launcher {

/// How a trace writes its rows: as CSV, as JSON objects, or as a web server's access log.
struct trace_layout {
  std::vector<std::string> columns;
  /// Reads the row at the start of a text. A row of JSON adds its new keys to the columns. Throws
  /// input_error with the cause alone.
  std::function<parsed_row(std::string_view text, std::vector<std::string>& columns)> first_row;
  bool decimal_comma = false;
};

/// Recognises the layout, and passes what stands above the rows. Throws input_error.
trace_layout layout_of(text_stream& text, const tenant_settings& settings);

}  // namespace cotenant::launcher
