// Finds a study's text, and accepts the encodings and line endings that editors use.

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/planning/files/study_file.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

constexpr std::size_t most_study_bytes = 1 << 20;

std::string read_study_file(const std::string& path) {
  std::string text;
  try {
    text = as_utf8(read_input_file(path, most_study_bytes));
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", printable(path), error.what()));
  }
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  require(!trimmed(text).empty(), fmt::format("{}: the file is empty", printable(path)));
  return text;
}

}  // namespace

std::string study_text(const std::string& name_or_path) {
  if (std::error_code ignored; std::filesystem::exists(name_or_path, ignored) &&
                               !std::filesystem::is_directory(name_or_path, ignored)) {
    return read_study_file(name_or_path);
  }
  std::vector<std::string> ready;
  for (const ready_study& each : ready_studies()) {
    if (each.name == canonical_name(name_or_path)) {
      return std::string{each.text};
    }
    ready.emplace_back(each.name);
  }
  const auto nearest = nearest_name(name_or_path, ready);
  throw input_error(
      fmt::format("study: {} is neither a file nor a ready study; {}", in_quotes(name_or_path),
                  nearest ? "did you mean " + *nearest + "?" : "ready: " + joined(ready, ", ")));
}

}  // namespace cotenant::launcher
