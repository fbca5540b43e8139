#pragma once

// The words for every remark. All other code makes and reads remarks as values.

#include <span>
#include <string>
#include <utility>
#include <vector>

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

/// Empty for none.
std::string advice_text(std::span<const workloads::advice> advice);

std::string text_of(const caution& noted);
std::string text_of(const skipped_step& skipped);
std::string text_of(const untested_reason& untested);

/// One sentence for each different caution, led by the names of the tenants that it is about.
std::vector<std::string> caution_sentences(std::span<const point_caution> cautions,
                                           const model::scenario& scenario);

/// What a run's file holds from a later release, and the report therefore leaves out.
std::vector<std::string> later_release_notes(const run_header& run);

}  // namespace cotenant::analysis
