#include "workloads/command/scripts.hpp"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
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

bool has_script_extension(const fs::path& file) {
  constexpr auto extensions = names(".py", ".sh", ".js", ".rb", ".pl", ".lua", ".jl", ".r", ".jar",
                                    ".yaml", ".yml", ".toml", ".cfg", ".conf", ".ini");
  return std::ranges::count(extensions, canonical_name(file.extension().string())) != 0;
}

}  // namespace

std::vector<std::string> scripts_of(const std::vector<std::string>& command,
                                    const std::string& folder) {
  std::vector<std::string> words;
  for (const std::string& argument : command) {
    // An argument may be a line for a shell, or a flag with its value.
    std::vector<std::string> pieces{argument};
    if (std::error_code absent; !fs::exists(fs::path{folder} / argument, absent)) {
      boost::split(pieces, argument, boost::is_any_of(" \t\n;&|='\""));
    }
    words.insert(words.end(), pieces.begin(), pieces.end());
  }
  std::vector<std::string> scripts;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string before = index > 0 ? words[index - 1] : "";
    std::string word = words[index];
    if (before == "-m" && index > 1 && is_interpreter(words[index - 2])) {
      std::ranges::replace(word, '.', '/');
      word += ".py";
    }
    // The program itself is found before the folder is entered.
    const fs::path file = fs::path{index == 0 ? "" : folder} / word;
    const bool is_program = word.find('/') != std::string::npos && !is_interpreter(word) &&
                            (index == 0 || word.starts_with("./")) &&
                            access(file.c_str(), X_OK) == 0;
    if (std::error_code absent;
        fs::is_regular_file(file, absent) && access(file.c_str(), R_OK) == 0 &&
        (is_program || is_interpreter(before) || has_script_extension(file))) {
      scripts.push_back(file);
    }
  }
  return scripts;
}

}  // namespace cotenant::workloads::command
