#include "model/results/requests.hpp"

#include <algorithm>

namespace cotenant::inline model {

void error_record::merge(const error_record& other) {
  failed += other.failed;
  timed_out += other.timed_out;
  for (const auto& [cause, count] : other.causes) {
    causes[cause] += count;
  }
}

void token_record::merge(const token_record& other) {
  first_token.merge(other.first_token);
  gaps.merge(other.gaps);
  in_window += other.in_window;
  answers += other.answers;
  prompt_tokens += other.prompt_tokens;
  answer_tokens += other.answer_tokens;
  uncounted_answers += other.uncounted_answers;
  hidden_tokens += other.hidden_tokens;
  cached_tokens += other.cached_tokens;
  cut_prompts += other.cut_prompts;
  wrong_lengths += other.wrong_lengths;
  if (other.good_answers) {
    good_answers = good_answers.value_or(0) + *other.good_answers;
  }
}

void generator_record::merge(const generator_record& other) {
  cpu_share = std::max(cpu_share, other.cpu_share);
  held_back += other.held_back;
}

}  // namespace cotenant::inline model
