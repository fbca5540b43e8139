#pragma once

// A record is one object of a file of prompts, or one row of a trace. It becomes bodies in a plain
// form, which has the user's options, and where the record gives them:
//
//     "prompt" or "messages"            what to send
//     "input_length" and "hash_ids"     or else what to generate
//     "max_tokens" and "ignore_eos"     the answer's length

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

struct record_bodies {
  std::vector<json> bodies;  ///< One for each human turn.
  /// It is a dataset's, and not written for an API. Braces in its text are then no placeholders.
  bool is_data = false;
};

/// Adds the keys that it leaves out to `unused`. `is_body` says that it is known to be no
/// dataset's. Throws input_error with the cause alone.
record_bodies bodies_of(json record, bool is_body, std::set<std::string>& unused);

/// Whether a body in the plain form says what to send or to generate.
bool has_prompt(const json& body);
bool has_answer_length(const json& body);

/// Whether OpenAI's API, or that of a common server, has this key beside the prompt.
bool is_option(const std::string& key);

/// What the columns of a trace give to bodies that lack a prompt, or an answer's length.
class trace_prompts {
 public:
  trace_prompts(std::vector<std::string> columns, bool gives_prompts, bool gives_lengths);

  [[nodiscard]] std::set<std::size_t> columns_read() const;
  /// Both throw input_error if the row lacks what the columns promise.
  void check(const std::vector<std::string>& row) const;
  void complete(json& body, const std::vector<std::string>& row) const;

 private:
  std::vector<std::string> columns_;
  std::optional<std::size_t> messages_;
  std::optional<std::size_t> text_;
  std::optional<std::size_t> prompt_length_;
  std::optional<std::size_t> prefix_ids_;
  std::optional<std::size_t> answer_length_;
};

}  // namespace cotenant::workloads::server
