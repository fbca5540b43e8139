#include "workloads/server/prompt_fields.hpp"

#include <algorithm>

#include "model/support/csv.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::workloads::server {

namespace {

// For each prompt_part, in order of preference, in lower case and without separators.
constexpr auto names_of_parts = names(
    "messages conversations conversation chat", "turns prompts questions",
    "prompt textinput prompttext question instruction query problem inputtext inputs input text",
    "context input passage document article", "system systemprompt",
    "contexttokens inputlength requesttokens prompttokens inputtokens numprefilltokens "
    "prefilltokens promptlen promptlength inputlen isl numprompttokens numinputtokens promptsize "
    "inputtokencount prompttokencount prompttokenscount tokensin",
    "hashids",
    "generatedtokens outputlength responsetokens completiontokens outputtokens numdecodetokens "
    "decodetokens outputlen expectedoutputlen responselength osl numoutputtokens "
    "numcompletiontokens tokensize outputtokencount outputtokenscount tokensout maxtokens "
    "maxnewtokens");

std::string without_separators(const std::string& name) {
  std::string plain = canonical_name(name);
  std::erase(plain, '-');
  return plain;
}

std::string role_of(const std::string& speaker) {
  const std::string name = canonical_name(speaker);
  if (name == "human" || name == "prompter") {
    return "user";
  }
  constexpr auto models = names("gpt", "chatgpt", "bing", "bard", "bot", "model", "chatbot", "ai");
  return std::ranges::count(models, name) != 0 ? "assistant" : name;
}

json first_member(const json& object, std::initializer_list<const char*> keys) {
  const auto* const key =
      std::ranges::find_if(keys, [&](const char* each) { return object.contains(each); });
  return key != keys.end() ? object.at(*key) : json();
}

}  // namespace

prompt_fields::prompt_fields(const std::vector<std::string>& names) {
  static const auto wanted = [] {
    std::array<std::vector<std::string>, prompt_parts> all;
    std::ranges::transform(names_of_parts, all.begin(),
                           [](std::string_view each) { return split(each, ' '); });
    return all;
  }();
  std::vector<std::string> free(names.size());
  std::ranges::transform(names, free.begin(), without_separators);
  for (std::size_t part = 0; part < prompt_parts; ++part) {
    for (const std::string& name : wanted.at(part)) {
      if (const auto found = std::ranges::find(free, name); found != free.end()) {
        places_.at(part) = found - free.begin();
        found->clear();
        break;
      }
    }
  }
}

json as_messages(const json& conversation) {
  constexpr const char* expected = "its conversation is no list of objects with a role and a text";
  require(conversation.is_array(), expected);
  json messages = json::array();
  for (const json& turn : conversation) {
    const json speaker = first_member(turn, {"role", "from", "speaker"});
    require(speaker.is_string(), expected);
    json message = {{"role", role_of(speaker)},
                    {"content", first_member(turn, {"content", "value", "text"})}};
    for (const char* key : {"name", "tool_calls", "tool_call_id"}) {
      if (turn.contains(key)) {
        message[key] = turn.at(key);
      }
    }
    require(!message["content"].is_null() || message.contains("tool_calls"), expected);
    messages.push_back(std::move(message));
  }
  return messages;
}

std::vector<std::string> prefix_ids_in(const json& ids) {
  require(ids.is_array(), "its hash_ids are no list");
  std::vector<std::string> texts;
  for (const json& id : ids) {
    texts.push_back(dump_json(id));
  }
  return texts;
}

std::uint64_t length_in(const std::string& name, const std::string& cell) {
  constexpr std::uint64_t longest = 10'000'000;
  const std::uint64_t length = count_in_cell(name, cell);
  if (length > longest) {
    throw input_error("its " + printable(name) + " is over " + std::to_string(longest));
  }
  return std::max<std::uint64_t>(length, 1);
}

}  // namespace cotenant::workloads::server
