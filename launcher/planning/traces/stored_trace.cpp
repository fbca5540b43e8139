#include "launcher/planning/traces/stored_trace.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <boost/interprocess/file_mapping.hpp>

#include "model/support/error.hpp"

namespace cotenant::launcher {

namespace {

constexpr std::uint64_t most_arrivals = 40'000'000;
constexpr std::size_t block_bytes = 1 << 20;

}  // namespace

void stored_trace::add(nanoseconds time, const std::vector<std::string>& cells,
                       std::uint64_t arrivals) {
  row_count_ += arrivals;
  if (row_count_ > most_arrivals || cell_bytes_ > INT32_MAX) {
    throw input_error("there are too many arrivals; allowed: up to " + count_text(most_arrivals));
  }
  const ipc::trace_row row{
      .time_ns = time.count(),
      .cells_at = static_cast<std::uint32_t>(cells.empty() ? 0 : cell_bytes_ + new_cells_.size())};
  for (const std::string& cell : cells) {
    // The mark of the end cannot start a cell, but it is no UTF-8 anyway.
    new_cells_.append(cell.starts_with(ipc::end_of_cells) ? printable(cell) : cell).push_back('\0');
  }
  new_cells_.append(cells.empty() ? 0 : 1, ipc::end_of_cells);
  for (; arrivals > 0; --arrivals) {
    new_rows_.push_back(row);
    if ((new_rows_.size() * sizeof row) + new_cells_.size() > block_bytes) {
      flush();
    }
  }
}

void stored_trace::flush() {
  const std::string what = "the copy of the trace";
  write_all(
      row_file_.get(),
      {reinterpret_cast<const char*>(new_rows_.data()), new_rows_.size() * sizeof(ipc::trace_row)},
      what);
  write_all(cell_file_.get(), new_cells_, what);
  cell_bytes_ += new_cells_.size();
  new_rows_.clear();
  new_cells_.clear();
}

void stored_trace::finish() {
  namespace bip = boost::interprocess;
  require(row_count_ > 0, "it has no arrivals");
  flush();
  region_ = {bip::file_mapping(rows_path().c_str(), bip::read_write), bip::read_write};
  rows_ = {static_cast<ipc::trace_row*>(region_.get_address()), row_count_};
  const auto is_before = [](ipc::trace_row one, ipc::trace_row other) {
    return one.time_ns != other.time_ns ? one.time_ns < other.time_ns
                                        : one.cells_at < other.cells_at;
  };
  if (!std::ranges::is_sorted(rows_, is_before)) {
    std::ranges::sort(rows_, is_before);
  }
}

void stored_trace::spread_over(nanoseconds interval) {
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): to be repeatable
  std::mt19937_64 random;
  std::uniform_real_distribution<double> uniform;
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::find_if(first, rows_.end(), [time = first->time_ns](ipc::trace_row row) {
      return row.time_ns != time;
    });
    // Each is the earliest of the uniform moments that are left, so they come in order.
    for (double left = 1; first != last; ++first) {
      left *= std::pow(uniform(random), 1 / static_cast<double>(last - first));
      // A window's length is rounded down, so the very end of the interval stays free.
      first->time_ns +=
          static_cast<std::int64_t>(0.998 * (1 - left) * static_cast<double>(interval.count()));
    }
  }
}

}  // namespace cotenant::launcher
