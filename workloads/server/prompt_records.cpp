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

std::vector<std::string> filled_keys_of(const json& record) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : record.items()) {
    if (!value.is_null()) {
      keys.push_back(key);
    }
  }
  return keys;
}

/// A record, from which each key is taken once.
class record_reader {
 public:
  explicit record_reader(json record)
      : rest_(std::move(record)), keys_(filled_keys_of(rest_)), fields_(keys_) {}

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

  std::uint64_t take_length(prompt_part part) {
    return length_in(key_of(part), scalar_text(take(part)));
  }

  [[nodiscard]] const json& rest() const { return rest_; }

 private:
  json rest_;
  std::vector<std::string> keys_;
  prompt_fields fields_;
};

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

/// The lengths of a record, in the plain form.
json take_lengths(record_reader& record, bool lacks_prompt) {
  using enum prompt_part;
  json lengths = json::object();
  if (!has_answer_length(record.rest()) && !record.peek(answer_length).is_null()) {
    set_answer_length(lengths, record.take_length(answer_length));
  }
  if (lacks_prompt && !record.peek(prompt_length).is_null()) {
    lengths["input_length"] = record.take_length(prompt_length);
    lengths["hash_ids"] =
        prefix_ids_in(record.peek(prefix_ids).is_null() ? json::array() : record.take(prefix_ids));
  }
  return lengths;
}

/// Of a dataset's keys only the options are sent. But its `model` and a `reasoning` in words are
/// those of the answer that it records.
bool is_sent_from_data(const std::string& key, const json& value) {
  return is_option(key) && key != "model" && (key != "reasoning" || !value.is_string());
}

/// A body may have any option of its server's.
bool is_sent_from_body(const std::string& key, const record_reader& record) {
  using enum prompt_part;
  return is_option(key) ||
         (std::ranges::count(remark_names, key) == 0 && key != record.key_of(prompt_length) &&
          key != record.key_of(answer_length) && key != record.key_of(prefix_ids));
}

record_bodies own_bodies_of(json record, bool is_body, std::set<std::string>& unused) {
  const bool is_for_api = is_written_for_api(record, is_body);
  record_reader reader{std::move(record)};
  const bool is_conversation = !is_for_api && !reader.peek(prompt_part::messages).is_null();
  record_bodies made{.bodies = is_for_api ? std::vector<json>{} : take_prompts(reader)};
  const bool has_own_prompts = is_conversation || !made.bodies.empty();
  json shared = take_lengths(reader, !has_own_prompts && !is_for_api);
  made.is_data = has_own_prompts || (!is_body && shared.contains("input_length"));
  for (const auto& [key, value] : reader.rest().items()) {
    const bool is_sent =
        made.is_data ? is_sent_from_data(key, value) : is_sent_from_body(key, reader);
    if (is_sent || (is_body && is_option(key))) {
      shared[key] = value;
    } else {
      unused.insert(printable(key));
    }
  }
  if (!has_own_prompts) {
    const json prompt = shared.value("prompt", json::object());
    require(!prompt.is_null() && (is_body || prompt != json("")), "its prompt is empty");
    made.bodies.push_back(json::object());
  } else if (made.bodies.empty()) {
    unused.insert("conversations without a human turn");
  }
  for (json& body : made.bodies) {
    body.update(shared);
  }
  return made;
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

void set_answer_length(json& body, std::uint64_t tokens) {
  body["max_tokens"] = tokens;
  body.emplace("ignore_eos", true);
}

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

bool is_option(const std::string& key) { return std::ranges::count(option_names, key) != 0; }

// NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
record_bodies bodies_of(json record, bool is_body, std::set<std::string>& unused) {
  require(record.is_object(), "it is no JSON object, which api openai needs");
  const auto wrapped = wrapped_in(record);
  if (wrapped == record.end() || is_written_for_api(record, is_body)) {
    return own_bodies_of(std::move(record), is_body, unused);
  }
  record_bodies made{.is_data = true};
  for (const json& each : wrapped->is_array() ? *wrapped : json::array({*wrapped})) {
    std::ranges::move(bodies_of(each, false, unused).bodies, std::back_inserter(made.bodies));
  }
  record.erase(wrapped);
  for (const auto& member : record.items()) {
    unused.insert(printable(member.key()));
  }
  return made;
}

}  // namespace cotenant::workloads::server
