#pragma once

#include <span>

#include <boost/interprocess/mapped_region.hpp>

#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::ipc {

// The launcher reads a trace once, into two files that its workers map:
//
//     rows    in order of time: the time, and the place of the row's cells
//     cells   for each row: its cells, each ended by a null character, and then `end_of_cells`

/// It is packed, because a week's trace has tens of millions.
struct [[gnu::packed]] trace_row {
  std::int64_t time_ns;
  std::uint32_t cells_at;
};

/// No text in UTF-8 has this byte.
constexpr char end_of_cells = '\xff';

/// The part of a trace that a window plays, and where to find it.
struct trace_part {
  std::string rows_path;
  std::string cells_path;
  std::vector<std::string> columns;  ///< A column that nothing reads has no name and no cells.
  std::uint64_t first_row = 0;
  std::uint64_t rows = 0;
  std::int64_t begins_ns = 0;
  double length_s = 0;
  double pause_s = 0;   ///< The time after its end, until it starts again.
  bool is_cut = false;  ///< The trace goes on after it.
};

COTENANT_DECLARE_JSON(trace_part)

class trace_view {
 public:
  /// Throws std::runtime_error if the files cannot be mapped.
  explicit trace_view(trace_part part);

  [[nodiscard]] std::uint64_t size() const { return rows_.size(); }
  [[nodiscard]] bool is_cut() const { return part_.is_cut; }
  /// An arrival's time, in mean gaps since the part began. After its last row it starts again.
  [[nodiscard]] double place_of(std::uint64_t arrival) const;

  [[nodiscard]] const std::vector<std::string>& columns() const { return part_.columns; }
  /// The index of a column, whatever its letter case.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] const char* cell(std::uint64_t arrival, std::size_t column) const;

 private:
  trace_part part_;
  boost::interprocess::mapped_region row_region_;
  boost::interprocess::mapped_region cell_region_;
  std::span<const trace_row> rows_;
};

}  // namespace cotenant::ipc
