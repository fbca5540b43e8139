#pragma once

// A record is one object of a file of prompts, or one row of a trace. It becomes bodies in a plain
// form, which has the user's options, and where the record gives them:
//
//     "prompt" or "messages"            what to send
//     "input_length" and "hash_ids"     or else what to generate
//     "max_tokens" and "ignore_eos"     the answer's length

#include <cstdint>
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
void set_answer_length(json& body, std::uint64_t tokens);

/// A body for each human turn, with all that was said before it. The reply gives its length.
std::vector<json> turns_of(const json& conversation);

/// Whether OpenAI's API, or that of a common server, has this key beside the prompt.
bool is_option(const std::string& key);

}  // namespace cotenant::workloads::server
