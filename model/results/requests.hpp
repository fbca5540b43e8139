#pragma once

#include <map>
#include <optional>

#include "model/results/histogram.hpp"
#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// The requests of the window that got no good answer. They are in no count of queries, and in no
/// latency.
struct error_record {
  std::uint64_t failed = 0;
  std::uint64_t timed_out = 0;
  std::map<std::string, std::uint64_t> causes;

  [[nodiscard]] std::uint64_t total() const { return failed + timed_out; }
  void merge(const error_record& other);
};

/// What the streamed answers of the window held.
struct token_record {
  latency_histogram first_token;  ///< From the request's arrival.
  latency_histogram gaps;         ///< Between each two chunks of an answer.
  double in_window = 0;           ///< Tokens that came inside the window, of any request.
  std::uint64_t answers = 0;
  std::uint64_t prompt_tokens = 0;
  std::uint64_t answer_tokens = 0;
  /// Answers without a count from the server. Each of their chunks counts as a token.
  std::uint64_t uncounted_answers = 0;
  /// Answers that were within every limit for a latency. Null if the limits are no longer those.
  std::optional<std::uint64_t> good_answers;
  std::uint64_t hidden_tokens = 0;  ///< Reasoning that is in `answer_tokens`, but was not sent.
  std::uint64_t cached_tokens = 0;  ///< Of `prompt_tokens`, those that came from a prefix cache.
  std::uint64_t cut_prompts = 0;    ///< Answers that counted far fewer tokens than the prompt had.
  std::uint64_t wrong_lengths = 0;  ///< Answers far from the length that was asked for.

  [[nodiscard]] double per_answer(std::uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(answers);
  }
  /// Whether so many answers are enough to change a p99.
  [[nodiscard]] bool is_common(std::uint64_t count) const { return 100 * count > answers; }
  /// Whether the server did other work than it was asked for.
  [[nodiscard]] bool is_of_another_load() const {
    return is_common(cut_prompts) || is_common(wrong_lengths);
  }

  void merge(const token_record& other);
};

/// Null if there is none of that kind.
inline const latency_histogram* latencies_of(latency_kind kind, const latency_histogram& whole,
                                             const std::optional<token_record>& tokens) {
  if (kind == latency_kind::whole) {
    return &whole;
  }
  if (!tokens) {
    return nullptr;
  }
  return kind == latency_kind::first_token ? &tokens->first_token : &tokens->gaps;
}

/// How the load generator of one replica fared.
struct generator_record {
  double cpu_share = 0;
  std::uint64_t held_back = 0;  ///< Arrivals that had to wait because of `max-inflight`.

  [[nodiscard]] bool is_saturated() const { return cpu_share >= 0.9; }

  /// Keeps the greater share.
  void merge(const generator_record& other);
};

COTENANT_DECLARE_JSON(error_record, token_record, generator_record)

}  // namespace cotenant::inline model
