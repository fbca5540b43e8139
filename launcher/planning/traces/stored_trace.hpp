#pragma once

#include <boost/interprocess/mapped_region.hpp>

#include "ipc/trace.hpp"
#include "launcher/system/files.hpp"

namespace cotenant::launcher {

/// The rows of a trace, in the files that ipc::trace_view maps.
class stored_trace {
 public:
  /// Adds arrivals that have one time and the same cells. Rows may come in any order.
  void add(nanoseconds time, const std::vector<std::string>& cells, std::uint64_t arrivals = 1);
  /// Puts the rows in order. Those with equal times keep theirs. Throws input_error if there are
  /// none.
  void finish();
  /// Moves each arrival to a random moment of the interval that begins at its time. The moments are
  /// the same in every run.
  void spread_over(nanoseconds interval);

  /// Empty before finish().
  [[nodiscard]] std::span<const ipc::trace_row> rows() const { return rows_; }
  [[nodiscard]] std::string rows_path() const { return row_file_.path(); }
  [[nodiscard]] std::string cells_path() const { return cell_file_.path(); }

 private:
  void flush();

  scratch_file row_file_;
  scratch_file cell_file_{{&ipc::end_of_cells, 1}};  ///< It starts with the row that has no cells.
  std::vector<ipc::trace_row> new_rows_;
  std::string new_cells_;
  std::uint64_t row_count_ = 0;
  std::uint64_t cell_bytes_ = 1;
  boost::interprocess::mapped_region region_;
  std::span<ipc::trace_row> rows_;
};

}  // namespace cotenant::launcher
