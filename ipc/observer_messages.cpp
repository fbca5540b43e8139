#include "ipc/observer_messages.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "model/support/json.hpp"

namespace cotenant::ipc {

namespace {

COTENANT_JSON_FIELDS(observer_message, pid, worker, answers, problem, mps_client, units_granted,
                     units_counted, workers, names)

static_assert(std::is_trivially_copyable_v<activity>);

}  // namespace

std::string encode(const observer_message& message) {
  json head = {{"activities", message.activities.size()}};
  to_json(head, message);
  const auto raw = std::as_bytes(std::span{message.activities});
  return dump_json(head).append("\n").append(reinterpret_cast<const char*>(raw.data()), raw.size());
}

std::optional<observer_message> take_message(std::string_view& bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) {
    return std::nullopt;
  }
  const json head = parse_json(bytes.substr(0, line_end));
  const auto count = head.at("activities").get<std::size_t>();
  require(count <= most_recorded_operations, "it has too many operations");
  const std::string_view raw = bytes.substr(line_end + 1, count * sizeof(activity));
  if (raw.size() < count * sizeof(activity)) {
    return std::nullopt;
  }
  observer_message message;
  from_json(head, message);
  message.activities.resize(count);
  std::ranges::copy(std::as_bytes(std::span{raw}),
                    std::as_writable_bytes(std::span{message.activities}).begin());
  bytes.remove_prefix(line_end + 1 + raw.size());
  return message;
}

}  // namespace cotenant::ipc
