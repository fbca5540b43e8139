#pragma once

// The words for every remark. All other code makes and reads remarks as values.

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/cautions.hpp"
#include "analysis/causes/finding.hpp"
#include "model/results/results.hpp"

namespace cotenant::analysis {

/// A finding's sentences, and the numbers behind them by their keys in JSON.
struct statement {
  std::string text;
  std::vector<std::pair<std::string, double>> evidence;
};

statement statement_of(const finding& found);
statement group_statement(const facts::of_group& known);

/// The names that findings have to give. There are none for a lone tenant, or the whole device.
std::vector<std::string> tenants_of(const std::vector<const finding*>& findings,
                                    const model::scenario& scenario);
/// "time-sliced (serving): A query takes ...".
std::string named_statement(const finding& found, const std::vector<std::string>& tenants);
/// What `--explain` made of a finding. Empty if it was not asked.
std::string experiment_text(const finding& found);

/// Empty for none.
std::string advice_text(std::span<const workloads::advice> advice);

/// "p99", "first token p95", "token gap p99".
inline std::string percentile_name(const latency_target& target) {
  constexpr auto figures = names("", "first token ", "token gap ");
  return fmt::format("{}p{}", figures.at(static_cast<std::size_t>(target.kind)), target.percent);
}

/// A value for --duration, rounded up to two digits.
std::string window_text(double seconds);
/// Whether it says of an undecided verdict that a practical time would decide it.
bool is_decidable(const caution& noted);

std::string text_of(const caution& noted);
std::string text_of(const skipped_step& skipped);
std::string text_of(const untested_reason& untested);

/// One sentence for each different caution, led by the names of the tenants that it is about.
std::vector<std::string> caution_sentences(std::span<const point_caution> cautions,
                                           const model::scenario& scenario);

/// What a run's file holds from a later release, and the report therefore leaves out.
std::vector<std::string> later_release_notes(const run_header& run);

}  // namespace cotenant::analysis
