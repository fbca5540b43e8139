#include "analysis/runs/command_lines.hpp"

#include <algorithm>

namespace cotenant::analysis {
namespace {

/// What follows `--` is the user's program, and stays.
void remove_flag(std::vector<std::string>& command, const std::string& flag, bool has_value) {
  for (auto word = command.begin(); word != command.end() && *word != "--";) {
    if (word->substr(0, word->find('=')) != flag) {
      ++word;
      continue;
    }
    const bool takes_next = has_value && *word == flag && word + 1 != command.end();
    word = command.erase(word, word + (takes_next ? 2 : 1));
  }
}

}  // namespace

std::vector<std::string> reproducing(std::vector<std::string> command) {
  for (const char* flag : {"--results", "--out", "--figures", "--trace"}) {
    remove_flag(command, flag, /*has_value=*/true);
  }
  for (const char* flag : {"--resume", "--overwrite"}) {
    remove_flag(command, flag, /*has_value=*/false);
  }
  return command;
}

std::vector<std::string> with_flag(std::vector<std::string> command, const std::string& flag,
                                   const std::string& value) {
  remove_flag(command, flag, !value.empty());
  const auto after = command.insert(std::ranges::find(command, "--"), flag) + 1;
  if (!value.empty()) {
    command.insert(after, value);
  }
  return command;
}

}  // namespace cotenant::analysis
