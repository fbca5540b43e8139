#include "workloads/server/trace_prompts.hpp"

#include <utility>

#include "model/support/json.hpp"
#include "workloads/server/prompt_fields.hpp"
#include "workloads/server/prompt_records.hpp"

namespace cotenant::workloads::server {

trace_prompts::trace_prompts(std::vector<std::string> columns, bool gives_prompts,
                             bool gives_lengths)
    : columns_(std::move(columns)) {
  using enum prompt_part;
  const prompt_fields fields{columns_};
  if (gives_prompts) {
    messages_ = fields[messages];
    text_ = fields[text];
    prompt_length_ = fields[prompt_length];
    prefix_ids_ = prompt_length_ ? fields[prefix_ids] : std::nullopt;
  }
  answer_length_ = gives_lengths ? fields[answer_length] : std::nullopt;
}

std::set<std::size_t> trace_prompts::columns_read() const {
  std::set<std::size_t> read;
  for (const auto& column : {messages_, text_, prompt_length_, prefix_ids_, answer_length_}) {
    if (column) {
      read.insert(*column);
    }
  }
  return read;
}

void trace_prompts::check(const std::vector<std::string>& row) const {
  if (messages_ || text_ || prefix_ids_) {
    json body = json::object();
    complete(body, row);
    return;
  }
  // The longest traces have only lengths, and building their bodies would take minutes.
  for (const auto& column : {prompt_length_, answer_length_}) {
    if (column) {
      length_in(columns_[*column], row[*column]);
    }
  }
}

void trace_prompts::complete(json& body, const std::vector<std::string>& row) const {
  if (answer_length_ && !has_answer_length(body)) {
    set_answer_length(body, length_in(columns_[*answer_length_], row[*answer_length_]));
  }
  if (has_prompt(body)) {
    return;
  }
  if (messages_ && !row[*messages_].empty()) {
    // A log's conversation ends with the answer that was given.
    const std::vector<json> turns = turns_of(parse_json(row[*messages_]));
    require(!turns.empty(), "its conversation has no human turn");
    const json asked = std::exchange(body, turns.back());
    body.update(asked);
  } else if (text_ && !row[*text_].empty()) {
    body["prompt"] = row[*text_];
  } else if (prompt_length_) {
    body["input_length"] = length_in(columns_[*prompt_length_], row[*prompt_length_]);
    if (prefix_ids_ && !row[*prefix_ids_].empty()) {
      body["hash_ids"] = prefix_ids_in(parse_json(row[*prefix_ids_]));
    }
  } else {
    require(!messages_ && !text_, "it has no prompt");
  }
}

}  // namespace cotenant::workloads::server
