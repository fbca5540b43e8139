#include "analysis/statistics/program_figures.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

std::optional<score_summary> score_of(const keyed_trials& keyed, std::size_t first,
                                      std::size_t count, score_direction better) {
  sample_set means{keyed.keys_are_arrivals};
  sample_set totals{keyed.keys_are_arrivals};
  sample_set speeds{keyed.keys_are_arrivals};
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    double sum = 0;
    double sum_of_inverses = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      if (!worker.score) {
        return std::nullopt;
      }
      sum += *worker.score;
      sum_of_inverses += 1 / std::max(*worker.score, 1e-100);
    }
    means.add(keyed.keys[index], sum / static_cast<double>(count));
    speeds.add(keyed.keys[index], better == score_direction::higher ? sum : sum_of_inverses);
    totals.add(keyed.keys[index++], better == score_direction::higher ? sum : 1 / sum_of_inverses);
  }
  return score_summary{.better = better,
                       .per_copy = means,
                       .totals = totals,
                       .speeds = speeds,
                       .unit = keyed.trials.front()->workers[first].score_unit};
}

template <class Sum>
void merge_into(std::optional<Sum>& sum, const std::optional<Sum>& part) {
  if (part) {
    (sum ? *sum : sum.emplace()).merge(*part);
  }
}

/// Null unless nearly all chunks came together with the one before, and after a long wait.
std::optional<double> buffered_token_ms(const token_record& tokens) {
  constexpr double together_ms = 0.05;
  // The tokens of a faster server also pile up whenever the load generator is off its CPU.
  constexpr double least_token_ms = 1;
  if (tokens.gaps.quantile_ms(0.9).value_or(together_ms) >= together_ms) {
    return std::nullopt;
  }
  const double each_ms =
      tokens.first_token.mean_ms().value_or(0) / tokens.per_answer(tokens.answer_tokens);
  return each_ms >= least_token_ms && std::isfinite(each_ms) ? std::optional{each_ms}
                                                             : std::nullopt;
}

}  // namespace

program_figures program_figures_of(const keyed_trials& keyed, std::size_t first, std::size_t count,
                                   const model::settings& settings) {
  program_figures figures;
  if (const auto better = workloads::query_of(settings).better_score) {
    figures.score = score_of(keyed, first, count, *better);
  }
  // At a rate the copies wait between runs, so their scores do not add up.
  if (figures.score && settings.paced()) {
    figures.score->totals = figures.score->speeds = {};
  }
  sample_set tokens_per_s;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    double per_s = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      merge_into(figures.errors, worker.errors);
      merge_into(figures.tokens, worker.tokens);
      merge_into(figures.generator, worker.generator);
      per_s += worker.tokens ? worker.tokens->in_window / each->seconds_of(worker) : 0;
    }
    tokens_per_s.add(keyed.keys[index++], per_s, keyed.weight_of(*each));
  }
  if (figures.tokens) {
    figures.tokens_per_s = tokens_per_s;
    figures.buffered_token_ms = buffered_token_ms(*figures.tokens);
    if (figures.buffered_token_ms) {
      figures.tokens->gaps = {};
    }
  }
  return figures;
}

}  // namespace cotenant::analysis
