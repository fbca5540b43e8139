#include "launcher/supervision/observers/observer_inbox.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <fmt/format.h>

#include "launcher/endings.hpp"

namespace cotenant::launcher {

void observer_inbox::receive() {
  unread_ += file_.take();
  std::string_view rest = unread_;
  try {
    while (auto message = ipc::take_message(rest)) {
      attached_[message->pid] = message->worker;
      if (message->parting) {
        partings_.push_back(std::move(*message));
      } else if (message->answers != 0) {
        answers_.push_back(std::move(*message));
      }
    }
  } catch (const std::exception& error) {
    throw trial_failure(
        fmt::format("an observer left a message that cannot be trusted: {}", error.what()));
  }
  unread_.erase(0, unread_.size() - rest.size());
}

/// An observer keeps the file open for as long as it lives.
bool observer_inbox::is_held_by(int pid) const {
  return std::ranges::any_of(entries_of(fmt::format("/proc/{}/fd", pid)),
                             [own = path()](const std::filesystem::path& each) {
                               std::error_code closed;
                               return std::filesystem::equivalent(each, own, closed);
                             });
}

std::map<int, std::size_t> observer_inbox::attached(bool alive) const {
  std::map<int, std::size_t> kept = attached_;
  std::erase_if(kept, [&](const auto& process) { return is_held_by(process.first) != alive; });
  return kept;
}

bool observer_inbox::has_attached(std::size_t worker) const {
  return std::ranges::any_of(attached_,
                             [&](const auto& process) { return process.second == worker; });
}

std::vector<int> observer_inbox::silent_on(ipc::observer_request request) const {
  std::vector<int> silent;
  for (const auto& process : attached_) {
    const auto is_its_answer = [&](const ipc::observer_message& each) {
      return each.pid == process.first && each.answers == request.word;
    };
    if (std::ranges::none_of(answers_, is_its_answer) && is_held_by(process.first)) {
      silent.push_back(process.first);
    }
  }
  return silent;
}

std::vector<ipc::observer_message> observer_inbox::take_answers(ipc::observer_request request) {
  for (const int pid : silent_on(request)) {
    answers_.push_back({.pid = pid,
                        .worker = attached_.at(pid),
                        .answers = request.word,
                        .problem = "the observer did not answer"});
  }
  std::erase_if(answers_,
                [&](const ipc::observer_message& each) { return each.answers != request.word; });
  return std::exchange(answers_, {});
}

}  // namespace cotenant::launcher
