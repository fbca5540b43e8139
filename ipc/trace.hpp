#pragma once

#include <span>

#include <boost/interprocess/mapped_region.hpp>

#include "model/settings/settings.hpp"

namespace cotenant::ipc {

// The launcher reads a trace once, and its workers map this image of it:
//
//     counts | rows in order of time: time, place of its cells | column names | cells
//
// Names and cells each end with a null character.

/// Collects the rows of a trace, in any order.
class trace_builder {
 public:
  /// `columns` names the columns that queries can read.
  explicit trace_builder(std::vector<std::string> columns);

  /// There is one cell for each column, and none holds a null character.
  void add(nanoseconds time, std::span<const std::string> cells);

  /// Throws input_error unless there are two different times.
  [[nodiscard]] trace_facts facts() const;
  /// Rows with equal times keep their order.
  [[nodiscard]] std::string image();

  struct row {
    std::int64_t time_ns;
    std::uint64_t cells_at;
  };

 private:
  std::size_t columns_;
  std::vector<row> rows_;
  std::string text_;
};

class trace_view {
 public:
  /// Throws std::runtime_error if the image cannot be mapped.
  explicit trace_view(const std::string& path);

  [[nodiscard]] std::uint64_t size() const { return rows_.size(); }
  /// An arrival's time, in mean gaps since the first. After its last row the trace starts
  /// again.
  [[nodiscard]] double place_of(std::uint64_t arrival) const;

  /// The index of a column, whatever its letter case.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] const char* cell(std::uint64_t arrival, std::size_t column) const;

 private:
  boost::interprocess::mapped_region region_;
  std::span<const trace_builder::row> rows_;
  const char* text_ = nullptr;
  std::vector<std::string> columns_;
};

}  // namespace cotenant::ipc
