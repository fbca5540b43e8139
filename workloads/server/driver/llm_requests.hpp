#pragma once

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

/// The numbers of tokens that an answer has to show if the server did as it was asked.
struct asked_lengths {
  std::uint64_t least_prompt = 0;
  std::uint64_t least_answer = 0;  ///< 0 if the model may end the answer by itself.
  std::uint64_t most_answer = 0;
};

/// Turns bodies in the plain form of prompt_records.hpp into those of the API at one URL, and
/// generates the prompts that they lack.
class llm_requests {
 public:
  explicit llm_requests(const std::string& url);

  /// Bodies with the same `hash_ids` share their prefixes if their `pass` is the same too.
  asked_lengths complete(json& body, std::uint64_t pass);

  /// From now on no prompt shares a prefix with an earlier one.
  void forget_prefixes() { salt_ = random_(); }

  /// Token ids give a prompt its exact length, but some servers take only text.
  [[nodiscard]] bool has_sent_ids() const { return has_sent_ids_; }
  /// Returns whether that is a change.
  bool use_words() { return std::exchange(uses_ids_, false); }

 private:
  enum class endpoint : std::uint8_t { unknown, completions, chat, responses };

  [[nodiscard]] std::vector<std::uint64_t> draws_for(const json& body, std::uint64_t pass);
  void add_prompt(json& body, std::uint64_t pass);
  void fit_prompt(json& body) const;

  endpoint endpoint_ = endpoint::unknown;
  /// It has no fixed seed, because a server's prefix cache outlives a run.
  std::mt19937_64 random_{std::random_device{}()};
  std::uint64_t salt_ = random_();
  bool uses_ids_ = true;
  bool has_sent_ids_ = false;
};

}  // namespace cotenant::workloads::server
