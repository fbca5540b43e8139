#include "launcher/planning/traces/trace_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "launcher/planning/traces/interval_counts.hpp"
#include "launcher/planning/traces/layouts.hpp"
#include "launcher/planning/traces/time_column.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

using namespace std::chrono_literals;

/// What the times of the rows have in common, in the order of the file.
struct time_pattern {
  nanoseconds first = nanoseconds::max();
  nanoseconds last = nanoseconds::min();
  nanoseconds least_step = nanoseconds::max();  ///< Of the steps that are not 0.
  std::optional<nanoseconds> previous;
  std::int64_t rows = 0;
  bool has_ties = false;
  bool are_whole_seconds = true;

  void add(nanoseconds time) {
    if (const auto before = std::exchange(previous, time)) {
      has_ties = has_ties || time == *before;
      least_step = time == *before ? least_step : std::min(least_step, abs(time - *before));
    }
    first = std::min(first, time);
    last = std::max(last, time);
    are_whole_seconds = are_whole_seconds && time % 1s == 0s;
    ++rows;
  }

  [[nodiscard]] nanoseconds mean_step() const { return (last - first) / (rows - 1); }
  /// Whether the rows come once an interval of a second or more, as those of a chart do.
  [[nodiscard]] bool is_periodic() const {
    return !has_ties && rows > 2 && least_step >= 900ms && mean_step() < 1.2 * least_step;
  }
};

class trace_reader {
 public:
  trace_reader(std::istream& bytes, const tenant_settings& settings)
      : settings_(&settings), text_(bytes, most_trace_bytes), layout_(layout_of(text_, settings)) {}

  loaded_trace read() && {
    while (!text_.ahead().empty()) {
      parsed_row row;
      try {
        row = layout_.first_row(text_.ahead(), layout_.columns);
        const bool is_comment = row.width == 1 && text_.ahead().starts_with('#');
        // Files that were joined repeat the header.
        if (!row.cells.empty() && row.cells != layout_.columns && !is_comment) {
          add_row(row.cells);
        }
      } catch (const input_error& error) {
        throw input_error(fmt::format("line {}: {}", text_.line(), error.what()));
      }
      text_.pass_to(row.below);
    }
    finish();
    return std::move(trace_);
  }

 private:
  /// Each column gives the time or the count, is read by the workload, or is named as unused.
  void assign_columns(const time_column& times) {
    const std::vector<std::string>& header = layout_.columns;
    std::vector<std::string> others = header;
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (!count_column_ && settings_->replay_count &&
          canonical_name(header[column]) == canonical_name(*settings_->replay_count)) {
        count_column_ = column;
        counts_.emplace(header[column]);
      }
      if (times.reads(column) || column == count_column_) {
        others[column].clear();
      }
    }
    require(count_column_ || !settings_->replay_count,
            fmt::format("it has no column named {}; its columns are: {}",
                        in_quotes(settings_->replay_count.value_or("")),
                        printable(joined(header, ", ").substr(0, 300))));
    const workloads::program_setup* const program = workloads::workload_of(*settings_).program();
    use_ = program != nullptr ? program->use_of_trace(*settings_, others) : workloads::trace_use{};
    trace_.columns.clear();
    trace_.unused_columns.clear();
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (use_.columns.contains(column)) {
        trace_.columns.resize(column);
        trace_.columns.push_back(header[column]);
      } else if (!times.reads(column) && column != count_column_) {
        trace_.unused_columns.push_back(header[column].empty()
                                            ? fmt::format("column {}", column + 1)
                                            : printable(header[column]));
      }
    }
    assigned_ = header.size();
  }

  time_column& start(const std::vector<std::string>& cells) {
    time_column& times = times_.emplace(layout_.columns, cells, *settings_, layout_.decimal_comma);
    // A bare list of gaps has an arrival at each end of each. Otherwise a gap comes before its row.
    if (times.holds_gaps() && cells.size() == 1) {
      pattern_.add({});
      trace_.stored.add({}, {});
    }
    return times;
  }

  void add_row(std::vector<std::string>& cells) {
    const std::vector<std::string>& header = layout_.columns;
    if (cells.size() > header.size()) {
      throw input_error(fmt::format("it has {} cells, but the trace has {}", cells.size(),
                                    counted(std::ssize(header), "column")));
    }
    cells.resize(header.size());
    time_column& times = times_ ? *times_ : start(cells);
    if (assigned_ < header.size()) {
      assign_columns(times);
    }
    const nanoseconds time = times.next(cells);
    pattern_.add(time);
    const std::string amount = count_column_ ? cells[*count_column_] : "";
    if (use_.check) {
      use_.check(cells);
    }
    cells.resize(trace_.columns.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (trace_.columns[column].empty()) {
        cells[column].clear();
      }
    }
    counts_ ? counts_->add(time, amount, cells) : trace_.stored.add(time, cells);
  }

  [[nodiscard]] std::string likely_counts() const {
    const auto found = std::ranges::find_if(trace_.unused_columns, names_counts);
    return pattern_.is_periodic() && found != trace_.unused_columns.end() ? *found : "";
  }

  void finish() {
    if (!times_) {
      throw input_error("it has no arrivals");
    }
    times_->finish();
    require(pattern_.rows > 1, "it has only one row");
    require(pattern_.last > pattern_.first, "all its rows have the same time");
    if (counts_) {
      trace_.spread = pattern_.least_step;
      counts_->store(trace_.stored, trace_.spread);
    } else if (times_->counts_seconds() && pattern_.are_whole_seconds && pattern_.has_ties) {
      trace_.spread = 1s;
    } else {
      trace_.likely_counts = likely_counts();
    }
    trace_.stored.finish();
    if (trace_.spread > 0s) {
      trace_.stored.spread_over(trace_.spread);
    }
    trace_.checksum = text_.checksum();
    trace_.begins = pattern_.first;
    trace_.ends = pattern_.last + (trace_.spread > 0s ? trace_.spread : pattern_.mean_step());
    trace_.has_clock = !times_->holds_gaps();
  }

  const tenant_settings* settings_;
  text_stream text_;
  trace_layout layout_;
  std::optional<time_column> times_;
  std::optional<std::size_t> count_column_;
  std::size_t assigned_ = 0;  ///< The number of columns when their uses were last found.
  workloads::trace_use use_;
  std::optional<interval_counts> counts_;
  time_pattern pattern_;
  loaded_trace trace_;
};

}  // namespace

loaded_trace read_trace(std::istream& bytes, const tenant_settings& settings) {
  return trace_reader{bytes, settings}.read();
}

}  // namespace cotenant::launcher
