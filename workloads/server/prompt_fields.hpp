#pragma once

// The names that datasets and traces give to the parts of a request to an LLM.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

enum class prompt_part : std::uint8_t {
  messages,
  turns,
  text,
  context,  ///< More text, which the question is about.
  system,
  prompt_length,
  prefix_ids,  ///< Equal ids stand for equal blocks of the prompt.
  answer_length
};
constexpr std::size_t prompt_parts = 8;

/// Finds the parts among a record's keys or a trace's columns. Each name gives at most one part.
class prompt_fields {
 public:
  explicit prompt_fields(const std::vector<std::string>& names);

  /// The place of the name that gives this part.
  [[nodiscard]] std::optional<std::size_t> operator[](prompt_part part) const {
    return places_.at(static_cast<std::size_t>(part));
  }

 private:
  std::array<std::optional<std::size_t>, prompt_parts> places_;
};

/// A conversation with OpenAI's keys and roles, from those of any common dataset. Throws
/// input_error if it is none.
json as_messages(const json& conversation);

/// The ids in a JSON array. Throws input_error if it is none.
std::vector<std::string> prefix_ids_in(const json& ids);

/// A number of tokens, which is at least 1. Throws input_error, which names the column or key.
std::uint64_t length_in(const std::string& name, const std::string& cell);

}  // namespace cotenant::workloads::server
