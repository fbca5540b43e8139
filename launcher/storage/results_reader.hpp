#pragma once

#include <cstdint>
#include <string>

#include "model/results/results.hpp"

namespace cotenant::launcher {

struct stored_results {
  results contents;               ///< Without a run if not even the header is whole.
  std::uint64_t whole_bytes = 0;  ///< Up to the end of the last whole record.
  bool cut_short = false;         ///< A torn record follows, as a kill or a full disk leaves.
  bool ends_line = true;
};

/// Throws input_error with the file, the line and the cause.
stored_results read_results(const std::string& path);

/// The same for files that are to be reported, each of which must hold something. Warns of a torn
/// end.
std::vector<results> load_all_results(const std::vector<std::string>& paths,
                                      bool may_be_of_watch = false);

}  // namespace cotenant::launcher
