#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// The answer, in at most five sentences. The tables have the rest.
std::vector<std::string> conclusions_of(const analysis::report& report);

// The kinds of conclusion. Each list has the most important first, and is empty where there is
// nothing to say.
using sentences = std::vector<std::string>;

// targets.cpp
constexpr std::size_t most_contests_named = 3;
/// The best point that meets its targets.
sentences target_sentences(const analysis::report& report);
/// A rate is no safe limit if a lower one, with all else equal, has missed.
bool misses_at_a_lower_rate(const analysis::report& report, const std::vector<std::size_t>& points,
                            std::size_t best);
/// "the p99 target of 5 ms", or "every target".
std::string targets_text(const model::scenario& scenario);
/// "it has a p99 of 4.98 ms at 1,160 QPS", or the same for each tenant by its name.
std::string figures_text(const point_summary& summary, const std::string& subject_if_alone = "it");

// comparisons.cpp
sentences comparison_sentences(const analysis::report& report);
/// That arms differ in more than what they are named for.
sentences confound_sentences(const analysis::report& report);

// throughput.cpp
sentences scaling_sentences(const analysis::report& report);
/// The worst that a tenant suffers in company.
sentences slowdown_sentences(const analysis::report& report);
/// The fastest of points that do the same work, and have no target.
sentences fastest_point_sentences(const analysis::report& report);

/// Where the points do a few kinds of work, each in several ways: the fastest way for each kind.
sentences fastest_by_work_sentences(const analysis::report& report);

bool all_do_the_same_work(const analysis::report& report);

// tuning.cpp
constexpr const char* cut_short_sentence =
    "The search was cut short; the same command with --resume goes on with it.";
sentences tuning_sentences(const analysis::report& report, const tuning_outcome& outcome);

// placement.cpp

/// What is left out or missed, and then the decision and what it rests on.
sentences placement_sentences(const analysis::report& report, const placement_outcome& outcome);

/// A clause, such as "a replica needs 90 GiB of memory, and H100 has room for 78 GiB".
std::string reason_for(const unplaced_tenant& left_out);

}  // namespace cotenant::analysis
