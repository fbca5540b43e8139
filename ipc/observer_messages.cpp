#include "ipc/observer_messages.hpp"

#include "model/support/json.hpp"

namespace cotenant::ipc {

// NOLINTNEXTLINE(misc-use-internal-linkage): the JSON library has to find these by their argument
COTENANT_JSON_FIELDS(seen_device, uuid_digits, units, is_open)

namespace {

COTENANT_JSON_FIELDS(observer_message, pid, worker, answers, parting, problem, mps_client,
                     units_granted, units_counted, name, devices, workers, names)

template <class T>
void append_raw(std::string& bytes, const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

/// False if they are not all there yet.
template <class T>
bool take_raw(std::string_view& bytes, std::size_t count, std::vector<T>& into) {
  require(count <= most_recorded_operations, "it has too many operations");
  if (bytes.size() < count * sizeof(T)) {
    return false;
  }
  into.resize(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(into.data()), count * sizeof(T)));
  return true;
}

}  // namespace

std::string encode(const observer_message& message) {
  json head = {{"activities", message.activities.size()}, {"waits", message.waits.size()}};
  to_json(head, message);
  std::string bytes = dump_json(head) + '\n';
  append_raw(bytes, message.activities);
  append_raw(bytes, message.waits);
  return bytes;
}

std::optional<observer_message> take_message(std::string_view& bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) {
    return std::nullopt;
  }
  const json head = parse_json(bytes.substr(0, line_end));
  observer_message message;
  from_json(head, message);
  std::string_view rest = bytes.substr(line_end + 1);
  if (!take_raw(rest, head.at("activities"), message.activities) ||
      !take_raw(rest, head.at("waits"), message.waits)) {
    return std::nullopt;
  }
  bytes = rest;
  return message;
}

}  // namespace cotenant::ipc
