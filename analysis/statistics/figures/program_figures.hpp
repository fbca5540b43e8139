// The figures that only programs which are run as they are have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/samples.hpp"
#include "model/results/requests.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::analysis {

/// What the streamed answers of a group of replicas held.
struct token_summary : token_record {
  estimate per_s;
};

struct score_summary {
  score_direction better{};
  estimate per_copy;
  /// Of all copies together, for each trial: the sum of rates, or for times the time that one
  /// copy would have to take to do the work of all.
  sample_set totals;
  sample_set speeds;  ///< The same, or for times their inverses.
};

struct program_figures {
  std::optional<score_summary> score;  ///< Null unless every worker gave one in every trial.
  std::optional<error_record> errors;
  std::optional<token_summary> tokens;
  std::optional<generator_record>
      generator;  ///< The busiest one's CPU, and the arrivals that any held back.

  [[nodiscard]] std::uint64_t error_count() const { return errors ? errors->total() : 0; }
};

/// For the workers from `first` on, which have these settings.
program_figures program_figures_of(const keyed_trials& keyed, std::size_t first, std::size_t count,
                                   const model::settings& settings);

}  // namespace cotenant::analysis
