#include "launcher/watch/live_observers.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "ipc/control.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;
using optional_connection = std::optional<ipc::local_connection>;

/// Null unless it is this user's. Anyone can listen under such a name.
optional_connection connection_to(const std::string& socket) {
  optional_connection made = ipc::local_connection::to(socket);
  const int pid = made ? made->own_peer().value_or(0) : 0;
  return pid > 0 && !is_stopped(pid) ? std::move(made) : std::nullopt;
}

/// A failure shows when the answer is missing.
void ask(const optional_connection& observer, ipc::observer_order order) {
  if (observer) {
    static_cast<void>(observer->send(std::string{static_cast<char>(order)}, ipc::now()));
  }
}

std::optional<ipc::observer_message> answer_of(const optional_connection& observer,
                                               ipc::instant deadline) {
  constexpr std::size_t piece_bytes = 1 << 18;
  std::string bytes;
  while (observer) {
    const std::string piece = observer->receive(piece_bytes, deadline);
    if (piece.empty()) {
      break;
    }
    std::string_view whole = bytes += piece;
    try {
      if (auto message = ipc::take_message(whole)) {
        return message;
      }
    } catch (const std::exception&) {
      break;
    }
  }
  return std::nullopt;
}

ipc::observer_message or_silence(std::optional<ipc::observer_message> answer) {
  return answer ? std::move(*answer)
                : ipc::observer_message{.problem = "it ended, or did not answer in time"};
}

}  // namespace

std::optional<std::size_t> live_observer::ordinal_of(const device_info& device) const {
  std::string digits = device.uuid.value_or("");
  digits.erase(0, digits.find('-'));
  std::erase(digits, '-');
  const auto found = std::ranges::find(description.devices, digits, &ipc::seen_device::uuid_digits);
  return found != description.devices.end()
             ? std::optional{static_cast<std::size_t>(found - description.devices.begin())}
             : std::nullopt;
}

std::vector<live_observer> find_observers() {
  std::vector<std::pair<std::string, optional_connection>> asked;
  for (const std::string& socket : ipc::local_listeners(ipc::observer_socket_prefix)) {
    ask(asked.emplace_back(socket, connection_to(socket)).second, ipc::observer_order::describe);
  }
  // That is enough for another watcher's burst to end.
  const ipc::instant deadline = ipc::now() + 1s;
  std::vector<live_observer> found;
  for (const auto& [socket, connection] : asked) {
    if (auto answer = answer_of(connection, deadline); answer && connection) {
      found.push_back({socket, connection->own_peer().value_or(0), std::move(*answer)});
    }
  }
  return found;
}

running_burst::running_burst(const std::vector<live_observer>& observers) {
  for (const live_observer& each : observers) {
    ask(connections_.emplace_back(connection_to(each.socket)), ipc::observer_order::record);
  }
  // The first recording of a process has to load CUPTI.
  for (optional_connection& each : connections_) {
    answers_.push_back(or_silence(answer_of(each, asked_ + ipc::longest_burst - 1s)));
    if (answers_.back().problem) {
      each.reset();
    }
  }
  all_record_ = ipc::now();
}

std::vector<ipc::observer_message> running_burst::collect() {
  for (const optional_connection& each : connections_) {
    ask(each, ipc::observer_order::deliver);
  }
  for (std::size_t index = 0; index < connections_.size(); ++index) {
    if (connections_[index]) {
      answers_[index] = or_silence(answer_of(connections_[index], ipc::now() + 2s));
    }
  }
  connections_.clear();
  return std::move(answers_);
}

}  // namespace cotenant::launcher
