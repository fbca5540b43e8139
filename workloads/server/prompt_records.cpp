#include "workloads/server/prompt_records.hpp"

#include <algorithm>
#include <utility>

#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/server/prompt_fields.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::workloads::server {

namespace {

constexpr auto option_names =
    names("model", "max_tokens", "max_completion_tokens", "max_output_tokens", "min_tokens",
          "ignore_eos", "n", "best_of", "temperature", "top_p", "top_k", "min_p", "seed", "stop",
          "frequency_penalty", "presence_penalty", "repetition_penalty", "logit_bias", "logprobs",
          "top_logprobs", "response_format", "tools", "tool_choice", "reasoning",
          "reasoning_effort", "instructions", "chat_template_kwargs", "stream", "stream_options");

// What datasets keep beside a prompt, and no server takes.
constexpr auto remark_names =
    names("id", "uid", "idx", "index", "prompt_id", "question_id", "task_id", "custom_id", "act",
          "category", "source", "label", "language", "answer", "completion", "response", "output",
          "reference", "solution", "target", "chosen", "rejected");

void set_answer_length(json& body, std::uint64_t tokens) {
  body["max_tokens"] = tokens;
  body.emplace("ignore_eos", true);
}

/// The member that holds the requests themselves, as `body` does in a line of a batch.
json::iterator wrapped_in(json& record) {
  for (const char* key :
       {"body", "params", "payload", "request", "requests", "data", "rows", "row"}) {
    if (const auto found = record.find(key);
        found != record.end() && !found->empty() &&
        (found->is_object() || (found->is_array() && found->front().is_object()))) {
      return found;
    }
  }
  return record.end();
}

/// A record, from which each key is taken once.
class record_reader {
 public:
  explicit record_reader(json record) : rest_(std::move(record)), fields_(keys_of(rest_, keys_)) {}

  [[nodiscard]] std::string key_of(prompt_part part) const {
    const auto place = fields_[part];
    return place ? keys_[*place] : "";
  }
  [[nodiscard]] json peek(prompt_part part) const { return rest_.value(key_of(part), json()); }

  json take(prompt_part part) {
    json value = peek(part);
    rest_.erase(key_of(part));
    return value;
  }

  std::string take_text(prompt_part part) {
    return peek(part).is_string() ? take(part).get<std::string>() : "";
  }

  [[nodiscard]] json& rest() { return rest_; }

 private:
  static const std::vector<std::string>& keys_of(const json& record,
                                                 std::vector<std::string>& keys) {
    for (const auto& [key, value] : record.items()) {
      if (!value.is_null()) {
        keys.push_back(key);
      }
    }
    return keys;
  }

  json rest_;
  std::vector<std::string> keys_;
  prompt_fields fields_;
};

/// A request for each human turn, with all that was said before it. The reply gives its length.
std::vector<json> turns_of(const json& conversation) {
  constexpr std::size_t bytes_per_token = 4;
  std::vector<json> prompts;
  json history = json::array();
  for (const json& message : as_messages(conversation)) {
    if (message["role"] == "assistant" && !history.empty() && history.back()["role"] == "user") {
      set_answer_length(prompts.back(),
                        (scalar_text(message["content"]).size() / bytes_per_token) + 1);
    }
    history.push_back(message);
    if (message["role"] == "user") {
      prompts.push_back({{"messages", history}});
    }
  }
  return prompts;
}

/// The prompts of a dataset's record. None if it has none.
std::vector<json> take_prompts(record_reader& record) {
  using enum prompt_part;
  if (!record.peek(messages).is_null()) {
    return turns_of(record.take(messages));
  }
  if (const json own = record.peek(text); own.is_array() && !own.empty() && own[0].is_object()) {
    return turns_of(record.take(text));
  }
  std::vector<std::string> texts;
  if (record.peek(turns).is_array()) {
    for (const json& turn : record.take(turns)) {
      texts.push_back(
          scalar_text(turn.is_object() ? turn.value("content", turn.value("text", turn)) : turn));
    }
  } else if (record.peek(text).is_string()) {
    const std::string more = record.take_text(context);
    texts.push_back(record.take_text(text) + (more.empty() ? "" : "\n\n" + more));
  }
  const std::string rules = texts.empty() ? "" : record.take_text(system);
  std::vector<json> prompts;
  for (const std::string& each : texts) {
    require(!trimmed(each).empty(), "its prompt is empty");
    prompts.push_back(rules.empty() ? json{{"prompt", each}}
                                    : json{{"messages",
                                            {{{"role", "system"}, {"content", rules}},
                                             {{"role", "user"}, {"content", each}}}}});
  }
  return prompts;
}

/// Whether a server would take it as it is. A dataset's record has remarks, which are text, and its
/// conversation ends with the answer.
bool is_written_for_api(const json& record, bool is_body) {
  const json messages = record.value("messages", json());
  const json prompt = record.value("prompt", json());
  const auto has = [&](std::string_view key) { return record.contains(key); };
  is_body = is_body || has_answer_length(record) || has("temperature");
  if (messages.is_array() && !messages.empty() && messages.back().is_object()) {
    const json role = messages.back().value("role", json());
    return role.is_string() && (role != "assistant" || is_body);
  }
  if (prompt.is_array()) {
    return prompt.empty() || !prompt[0].is_object();
  }
  if (has("system") || record.value("context", json()).is_string()) {
    return false;
  }
  const auto is_remark = [](const auto& member) {
    return member.first != "prompt" && !is_option(member.first) &&
           (member.second.is_string() || std::ranges::count(remark_names, member.first) != 0);
  };
  is_body = is_body || std::ranges::none_of(record.get_ref<const json::object_t&>(), is_remark);
  return is_body &&
         (prompt.is_string() || (has("input") && std::ranges::any_of(option_names, has)));
}

/// In a dataset these keys say which model wrote the answer, and how it reasoned.
bool is_about_the_answer(const std::string& key, const json& value) {
  return key == "model" || (key == "reasoning" && value.is_string());
}

}  // namespace

bool has_prompt(const json& body) {
  return std::ranges::any_of(names("prompt", "messages", "input", "input_length"),
                             [&](std::string_view key) { return body.contains(key); });
}

bool has_answer_length(const json& body) {
  return std::ranges::any_of(names("max_tokens", "max_completion_tokens", "max_output_tokens"),
                             [&](std::string_view key) { return body.contains(key); });
}

bool is_option(const std::string& key) { return std::ranges::count(option_names, key) != 0; }

// NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
record_bodies bodies_of(json record, bool is_body, std::set<std::string>& unused) {
  using enum prompt_part;
  require(record.is_object(), "it is no JSON object, which api openai needs");
  const bool is_for_api = is_written_for_api(record, is_body);
  record_bodies made{.is_data = true};
  if (const auto wrapped = wrapped_in(record); !is_for_api && wrapped != record.end()) {
    for (const json& each : wrapped->is_array() ? *wrapped : json::array({*wrapped})) {
      std::ranges::move(bodies_of(each, false, unused).bodies, std::back_inserter(made.bodies));
    }
    record.erase(wrapped);
    for (const auto& member : record.items()) {
      unused.insert(printable(member.key()));
    }
    return made;
  }

  record_reader reader{std::move(record)};
  const bool is_conversation = !is_for_api && !reader.peek(messages).is_null();
  made.bodies = is_for_api ? std::vector<json>{} : take_prompts(reader);
  made.is_data = is_conversation || !made.bodies.empty();
  json shared = json::object();
  const auto take_length = [&](prompt_part part) {
    return length_in(reader.key_of(part), scalar_text(reader.take(part)));
  };
  if (!has_answer_length(reader.rest()) && !reader.peek(answer_length).is_null()) {
    set_answer_length(shared, take_length(answer_length));
  }
  if (!made.is_data && !is_for_api && !reader.peek(prompt_length).is_null()) {
    shared["input_length"] = take_length(prompt_length);
    shared["hash_ids"] =
        prefix_ids_in(reader.peek(prefix_ids).is_null() ? json::array() : reader.take(prefix_ids));
  }
  const bool sends_only_options = made.is_data || (!is_body && shared.contains("input_length"));
  for (const auto& [key, value] : reader.rest().items()) {
    const bool is_remark = std::ranges::count(remark_names, key) != 0 ||
                           key == reader.key_of(prompt_length) ||
                           key == reader.key_of(answer_length) || key == reader.key_of(prefix_ids);
    if (sends_only_options ? is_option(key) && (is_body || !is_about_the_answer(key, value))
                           : is_option(key) || !is_remark) {
      shared[key] = value;
    } else {
      unused.insert(printable(key));
    }
  }
  if (!made.is_data) {
    require(!shared.value("prompt", json("")).is_null() &&
                (is_body || shared.value("prompt", json()) != ""),
            "its prompt is empty");
    made.bodies.push_back(json::object());
    made.is_data = sends_only_options;
  } else if (made.bodies.empty()) {
    unused.insert("conversations without a human turn");
  }
  for (json& body : made.bodies) {
    body.update(shared);
  }
  return made;
}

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
