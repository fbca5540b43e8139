// The figures of unmodified programs and of servers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/samples.hpp"
#include "model/results/requests.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::analysis {

struct score_summary {
  score_direction better{};
  sample_set per_copy;
  /// The total of the copies in each trial. Rates are summed. For times, it is the time in which
  /// one copy would have to do the work of all.
  sample_set totals;
  sample_set speeds;  ///< The same, or for times their inverses.
  std::string unit;
};

struct program_figures {
  std::optional<score_summary> score;  ///< Null unless every worker gave one in every trial.
  std::optional<error_record> errors;
  std::optional<token_record> tokens;
  sample_set tokens_per_s;
  /// If the stream was buffered: an answer's time over its tokens. `tokens` then has no gaps.
  std::optional<double> buffered_token_ms;
  std::optional<generator_record> generator;  ///< The load generators' records, merged.

  [[nodiscard]] std::uint64_t error_count() const { return errors ? errors->total() : 0; }
};

/// For the workers from `first` on, which have these settings.
program_figures program_figures_of(const keyed_trials& keyed, std::size_t first, std::size_t count,
                                   const model::settings& settings);

}  // namespace cotenant::analysis
