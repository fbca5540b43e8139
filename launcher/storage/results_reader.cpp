#include "launcher/storage/results_reader.hpp"

#include <filesystem>
#include <fstream>
#include <memory>

#include <fmt/format.h>

#include "launcher/planning/secrets/secret_keeper.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

// Enough for a trial of 4,096 workers whose latencies each span a factor of a million.
constexpr std::size_t most_record_bytes = 128 << 20;
constexpr std::string_view header_start = R"({"type":"header")";

/// False if the line is the torn end of the file.
bool read_record(results& contents, std::string_view line, bool is_last) {
  json record;
  try {
    record = parse_json(line);
  } catch (const input_error&) {
    const bool torn_header = header_start.starts_with(line) || line.starts_with(header_start);
    if (is_last && (torn_header || !contents.runs.empty())) {
      return false;
    }
    require(!contents.runs.empty(),
            "this is not a cotenant results file (one that ends in .jsonl)");
    throw;
  }
  apply_record(contents, record);
  return true;
}

}  // namespace

stored_results read_results(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  if (std::error_code ignored; !file || std::filesystem::is_directory(path, ignored)) {
    throw input_error(fmt::format("cannot read {}: {}", printable(path),
                                  std::generic_category().message(file ? EISDIR : errno)));
  }
  stored_results stored;
  // Only the pages that a line reaches are ever touched.
  const auto buffer = std::make_unique_for_overwrite<std::array<char, most_record_bytes>>();
  for (std::size_t number = 1; !file.eof(); ++number) {
    try {
      file.getline(buffer->data(), most_record_bytes);
      const auto consumed = static_cast<std::size_t>(file.gcount());
      require(!file.bad() && (!file.fail() || file.eof()),
              "the line cannot be read, or is too long for a record");
      std::string_view line = trimmed({buffer->data(), file.eof() ? consumed : consumed - 1});
      if (line.starts_with("\xef\xbb\xbf")) {
        line.remove_prefix(3);
      }
      stored.cut_short = !line.empty() && !read_record(stored.contents, line, file.eof());
      if (stored.cut_short || consumed == 0) {
        break;
      }
      stored.whole_bytes += consumed;
      stored.ends_line = !file.eof();
    } catch (const input_error& error) {
      throw input_error(fmt::format("{}:{}: {}", printable(path), number, printable(error.what())));
    }
  }
  if (!stored.contents.runs.empty()) {
    stored.contents.runs.front().source = path;
  }
  conceal_secrets(stored.contents);
  return stored;
}

std::vector<results> load_all_results(const std::vector<std::string>& paths, bool may_be_of_watch) {
  std::vector<results> files;
  for (const std::string& path : paths) {
    stored_results stored = read_results(path);
    const auto& runs = stored.contents.runs;
    const bool is_of_watch = !runs.empty() && !runs.front().snapshots.empty();
    require(!is_of_watch || may_be_of_watch,
            fmt::format(
                "{}: it is from `launcher watch`, and only `launcher report` reads that, by itself",
                printable(path)));
    require(!runs.empty() &&
                (is_of_watch || !stored.contents.points.empty() || !runs.front().probes.empty() ||
                 runs.front().part || runs.front().placement),
            fmt::format("{}: the file holds no results", printable(path)));
    if (stored.cut_short) {
      complain("the last record of {} was cut short, and is left out", path);
    }
    files.push_back(std::move(stored.contents));
  }
  return files;
}

}  // namespace cotenant::launcher
