#include "workloads/server/driver/token_stream.hpp"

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

bool has_text(const json& choice) {
  const auto is_filled = [](const json& value) {
    return value.is_string() ? !value.get_ref<const std::string&>().empty() : !value.empty();
  };
  const json& delta = member(choice, "delta");
  return is_filled(member(choice, "text")) ||
         std::ranges::any_of(std::array{"content", "reasoning_content", "reasoning", "tool_calls"},
                             [&](const char* key) { return is_filled(member(delta, key)); });
}

void read_count(const json& value, std::optional<std::uint64_t>& into) {
  if (value.is_number_unsigned()) {
    into = std::min<std::uint64_t>(value.get<std::uint64_t>(), UINT32_MAX);
  }
}

}  // namespace

void token_stream::read_event(const json& event, ipc::instant time) {
  if (const json& error = member(event, "error"); !error.is_null()) {
    problem_ = "an error in the stream";
    error_text = dump_json(error);
  }
  read_count(member(member(event, "usage"), "prompt_tokens"), prompt_tokens);
  read_count(member(member(event, "usage"), "completion_tokens"), answer_tokens);
  for (const json& choice : member(event, "choices")) {
    if (has_text(choice)) {
      chunks.push_back(time);
    }
    is_complete_ |= member(choice, "finish_reason").is_string();
  }
}

void token_stream::read_line(std::string_view line, ipc::instant time) {
  constexpr std::string_view field = "data:";
  const std::string_view data = line.starts_with(field) ? trimmed(line.substr(field.size())) : "";
  if (data.empty()) {
    return;
  }
  has_events_ = true;
  if (data == "[DONE]") {
    is_complete_ = true;
    return;
  }
  try {
    read_event(parse_json(data), time);
  } catch (const input_error&) {
    problem_ = "an event in the stream that is not JSON";
  }
}

bool token_stream::receive(std::string_view bytes, ipc::instant time) {
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    read_line(unread_.append(bytes.substr(0, end)), time);
    unread_.clear();
    bytes.remove_prefix(end + 1);
  }
  unread_.append(bytes);
  if (chunks.size() > most_chunks || unread_.size() > longest_event) {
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
