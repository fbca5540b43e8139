#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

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
