#include "workloads/server/driver/token_stream.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::workloads::server {

namespace {

// No model answers at such length, and memory must not run out before the time limit does.
constexpr std::size_t most_chunks = 500'000;
constexpr std::size_t longest_event = 4 << 20;

/// Null if it is missing, as it is from anything but an object.
const json& member(const json& object, const char* key) {
  static const json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

bool is_filled(const json& value) {
  return value.is_string() ? !value.get_ref<const std::string&>().empty()
                           : value.is_structured() && !value.empty();
}

bool has_any(const json& object, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return is_filled(member(object, key)); });
}

std::optional<std::uint64_t> count_in(const json& value) {
  return value.is_number_unsigned()
             ? std::optional{std::min<std::uint64_t>(value.get<std::uint64_t>(), UINT32_MAX)}
             : std::nullopt;
}

}  // namespace

void token_stream::fail(std::string_view said) {
  problem_ = "an error in the stream";
  error_text_ = said;
}

void token_stream::add_chunk(std::uint64_t choice, chunk added) {
  // Before the first text, an empty chunk only opens the choice.
  if (added.kind == chunk_kind::text || choices_.contains(choice)) {
    choices_[choice].push_back(added);
    ++chunk_count_;
  }
}

void token_stream::read_usage(const json& usage) {
  for (const auto& [prompt, answer, details] :
       {std::array{"prompt_tokens", "completion_tokens", "completion_tokens_details"},
        std::array{"input_tokens", "output_tokens", "output_tokens_details"}}) {
    if (const auto tokens = count_in(member(usage, answer))) {
      counts_ = {
          .prompt_tokens = count_in(member(usage, prompt)),
          .answer_tokens = tokens,
          .hidden_tokens = std::min(
              count_in(member(member(usage, details), "reasoning_tokens")).value_or(0), *tokens),
          .cached_tokens =
              count_in(member(member(usage, (prompt + std::string{"_details"}).c_str()),
                              "cached_tokens"))
                  .value_or(0)};
    }
  }
}

void token_stream::read_choice(const json& choice, ipc::instant time) {
  const json& delta = member(choice, "delta");
  const json& ending = member(choice, "finish_reason");
  if (ending == "abort" || ending == "error") {
    fail(dump_json(choice));
  }
  const bool reasons = has_any(delta, {"reasoning_content", "reasoning"});
  has_sent_reasoning_ |= reasons;
  is_complete_ |= is_filled(ending);
  const chunk_kind without_text = is_filled(ending) ? chunk_kind::closing : chunk_kind::empty;
  const bool has_text =
      reasons || has_any(choice, {"text"}) || has_any(delta, {"content", "tool_calls", "refusal"});
  add_chunk(count_in(member(choice, "index")).value_or(0),
            {time, has_text ? chunk_kind::text : without_text});
}

void token_stream::read_event(const json& event, ipc::instant time) {
  const json& own_type = member(event, "type");
  const std::string type = own_type.is_string() ? own_type.get<std::string>() : "";
  if (has_any(event, {"error"}) || member(event, "object") == "error" || type == "error" ||
      type == "response.failed") {
    fail(dump_json(event.value("error", member(event, "response").is_object()
                                            ? member(member(event, "response"), "error")
                                            : event)));
  }
  read_usage(member(event, "usage"));
  for (const json& choice : member(event, "choices")) {
    read_choice(choice, time);
  }

  // The events of /v1/responses.
  read_usage(member(member(event, "response"), "usage"));
  is_complete_ |= type == "response.completed" || type == "response.incomplete";
  if (type.starts_with("response.") && type.ends_with(".delta")) {
    has_sent_reasoning_ |= type == "response.reasoning_text.delta";
    add_chunk(0, {time, has_any(event, {"delta"}) ? chunk_kind::text : chunk_kind::empty});
  }
}

void token_stream::read_line(std::string_view line, ipc::instant time) {
  const std::size_t colon = std::min(line.find(':'), line.size());
  const std::string_view field = trimmed(line.substr(0, colon));
  const std::string_view value = trimmed(line.substr(std::min(colon + 1, line.size())));
  if (field == "event" || trimmed(line).empty()) {
    is_error_event_ = value == "error";
  } else if (field == "error" || (field == "data" && is_error_event_)) {
    fail(value);
  } else if (field == "data" && value == "[DONE]") {
    has_events_ = is_complete_ = true;
  } else if (field == "data" && !value.empty()) {
    has_events_ = true;
    try {
      read_event(parse_json(value), time);
    } catch (const input_error&) {
      problem_ = "an event in the stream that is not JSON";
    }
  } else if (field == R"({"error")") {
    fail(line);
  }
}

streamed_answer token_stream::answer() const {
  streamed_answer answer = counts_;
  answer.hidden_tokens = has_sent_reasoning_ ? 0 : answer.hidden_tokens;
  for (const chunk_kind last : {chunk_kind::closing, chunk_kind::empty, chunk_kind::text}) {
    answer.choices.clear();
    for (const auto& choice : choices_) {
      std::vector<ipc::instant>& times = answer.choices.emplace_back();
      for (const chunk& each : choice.second) {
        if (each.kind <= last) {
          times.push_back(each.time);
        }
      }
    }
    if (answer.answer_tokens ? answer.chunks() <= *answer.answer_tokens - answer.hidden_tokens
                             : last == chunk_kind::empty) {
      break;
    }
  }
  return answer;
}

bool token_stream::receive(std::string_view bytes, ipc::instant time) {
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    read_line(unread_.append(bytes.substr(0, end)), time);
    unread_.clear();
    bytes.remove_prefix(end + 1);
  }
  unread_.append(bytes);
  if (chunk_count_ > most_chunks || unread_.size() > longest_event) {
    problem_ = "a stream without end";
  }
  return !problem_;
}

std::optional<std::string> token_stream::finish(ipc::instant time) {
  read_line(std::exchange(unread_, ""), time);
  if (problem_ || is_complete_) {
    return problem_;
  }
  return has_events_ ? "a stream that broke off before its end"
                     : "an answer that is no stream of events, which api openai needs";
}

}  // namespace cotenant::workloads::server
