#include "workloads/command/scripts.hpp"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "model/support/names.hpp"
#include "model/support/text.hpp"

namespace cotenant::workloads::command {

namespace {

namespace fs = std::filesystem;

bool is_interpreter(const std::string& word) {
  const std::string name = fs::path{word}.filename();
  return name.starts_with("python") ||
         std::ranges::count(names("sh", "bash", "dash", "zsh", "perl", "ruby", "node", "julia"),
                            name) != 0;
}

template <class Names>
bool has_extension(const fs::path& file, const Names& extensions) {
  return std::ranges::count(extensions, canonical_name(file.extension().string())) != 0;
}

bool is_readable(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) && access(file.c_str(), R_OK) == 0;
}

/// An argument may be a line for a shell, or a flag with its value.
std::vector<std::string> words_of(const std::vector<std::string>& command, const fs::path& folder) {
  std::vector<std::string> words;
  for (const std::string& argument : command) {
    std::vector<std::string> pieces{argument};
    if (!is_readable(folder / argument)) {
      boost::split(pieces, argument, boost::is_any_of(" \t\n;&|='\""));
    }
    words.insert(words.end(), pieces.begin(), pieces.end());
  }
  std::erase(words, "");
  return words;
}

/// Whether a file is run or configures the run, by its name and the word before it.
bool is_script(const fs::path& file, const std::string& word, const std::string& before) {
  if (before.ends_with('>') || before == "tee" || before == "-o" || before.starts_with("--out")) {
    return false;
  }
  const bool is_program = word.find('/') != std::string::npos && !is_interpreter(word) &&
                          !before.starts_with('-') && !file.has_extension() &&
                          access(file.c_str(), X_OK) == 0;
  const bool is_configuration =
      before.starts_with('-')
          ? before == "-c" || before.find("conf") != std::string::npos ||
                before.find("cfg") != std::string::npos
          : has_extension(file, names(".yaml", ".yml", ".toml", ".cfg", ".conf", ".ini"));
  return is_program || is_configuration || is_interpreter(before) ||
         has_extension(file, names(".py", ".sh", ".js", ".rb", ".pl", ".lua", ".jl", ".r", ".jar"));
}

}  // namespace

std::vector<std::string> scripts_of(const std::vector<std::string>& command,
                                    const std::string& folder) {
  std::vector<std::string> scripts;
  const std::vector<std::string> words = words_of(command, folder);
  // The program itself is found before the folder is entered.
  if (!words.empty() && words[0].find('/') != std::string::npos && !is_interpreter(words[0]) &&
      is_readable(words[0])) {
    scripts.push_back(words[0]);
  }
  fs::path place = folder;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& before = words[index - 1];
    fs::path file = place / words[index];
    if (before == "cd") {
      place = file;
    } else if (before == "-m" && !is_readable(file)) {
      const fs::path module = place / boost::replace_all_copy(words[index], ".", "/");
      file = is_readable(module / "__main__.py") ? module / "__main__.py"
                                                 : fs::path{module.string() + ".py"};
    }
    if (is_readable(file) && is_script(file, words[index], before)) {
      scripts.push_back(file);
    }
  }
  return scripts;
}

}  // namespace cotenant::workloads::command
