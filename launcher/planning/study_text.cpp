// Finding a study's text, as editors really save it.

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <iconv.h>

#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/planning/study_file.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

constexpr std::size_t most_study_bytes = 1 << 20;

/// Windows tools save "Unicode" as UTF-16 with a byte-order mark.
std::string from_utf16(std::string bytes, const std::string& path) {
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread != 0) {
    throw input_error(fmt::format("{}: it is not valid UTF-16; save it as UTF-8", printable(path)));
  }
  text.resize(text.size() - room);
  return text;
}

std::string read_study_file(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file) {
    throw input_error(
        fmt::format("cannot read {}: {}", printable(path), std::generic_category().message(errno)));
  }
  std::string text(most_study_bytes + 1, '\0');
  text.resize(static_cast<std::size_t>(
      file.read(text.data(), static_cast<std::streamsize>(text.size())).gcount()));
  if (text.size() > most_study_bytes) {
    throw input_error(
        fmt::format("{}: too large for a study file; allowed: up to 1 MiB", printable(path)));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = from_utf16(std::move(text), path);
  }
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  if (trimmed(text).empty()) {
    throw input_error(fmt::format("{}: the file is empty", printable(path)));
  }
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
