#pragma once

// Predicts the windows of tests/data/mixes as `launcher predict` would, and scores the predictions.

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/statistics/statistics.hpp"
#include "launcher/procedures/procedures.hpp"

namespace cotenant::testing {

/// The file of a model's profile.
std::string profile_of(const std::string& model);

struct predicted_point {
  model::point point;
  std::uint64_t events = 0;
};

/// The first point of `launcher predict` with these options.
predicted_point predict(launcher::worker_launcher& launcher, std::vector<std::string> arguments);

/// One predicted figure of one tenant in one window.
struct scored_figure {
  std::string kind;    ///< A row of the table of errors, such as "QPS, time-sliced".
  std::string window;  ///< For people.
  double predicted = 0;
  analysis::interval range;
  double measured = 0;

  [[nodiscard]] double error() const { return std::abs((predicted / measured) - 1); }
};

/// Scores the windows of SET.jsonl. A tenant at a rate that was measured to fall behind has its QPS
/// scored, and not its p99. Traces are written to `scratch`.
std::vector<scored_figure> score_measured_mixes(const std::string& set,
                                                const std::filesystem::path& scratch);

struct error_summary {
  std::size_t count = 0;
  double median = 0;
  double p90 = 0;
  double in_range = 0;      ///< The share of the measurements.
  double median_width = 0;  ///< Of the ranges, as a share of the prediction.
};

error_summary errors_of(const std::vector<scored_figure>& figures, const std::string& kind);

analysis::table error_table(const std::string& set, const std::vector<scored_figure>& figures);

}  // namespace cotenant::testing
