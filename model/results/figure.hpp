#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "model/results/trial.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::inline model {

enum class figure_unit : std::uint8_t { number, count, ms, seconds, share, ratio };

/// Which way a figure is better. For a program's score, its `score-better` decides.
enum class better : std::uint8_t { higher, lower, as_score };

/// How a number that was measured is named and read. JSON, CSV, tables, `--metric` and `--slo` all
/// follow it.
struct figure_traits {
  std::string_view key;
  std::string_view heading;
  figure_unit unit = figure_unit::number;
  model::better better = model::better::higher;
  /// The stem of the keys of its 95% interval. If it is empty, the interval is not printed.
  std::string_view interval;
  bool is_speed = false;       ///< Better means faster.
  bool in_main_table = false;  ///< The table of every point has a column for it.
  std::string_view noun;       ///< For sentences, where the key will not do.
  std::string_view short_key;  ///< Another name for it, by which comparisons call it.
  /// Where JSON has it, if not under its key. With a dot, it is part of a larger object.
  std::string_view json_path;
};

/// One tenant's part of one trial.
struct tenant_trial {
  const model::trial& trial;
  std::span<const worker_result> workers;
  const model::settings& settings;

  [[nodiscard]] double qps() const;
  [[nodiscard]] latency_histogram latency() const;
};

/// A figure that is the mean of each trial's own. A workload declares its figures like this:
///
///     {{.key = "runs_per_hour", .heading = "runs an hour"},
///      [](const tenant_trial& part) { return 3600 * part.qps(); }}
struct trial_figure {
  figure_traits traits;
  std::function<std::optional<double>(const tenant_trial&)> of_trial;
};

}  // namespace cotenant::inline model
