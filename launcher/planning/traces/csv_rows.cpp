#include "launcher/planning/traces/csv_rows.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

#ifdef COTENANT_HAS_LIBCSV
#include <csv.h>
#endif

#include <fmt/format.h>

namespace cotenant::launcher {

char separator_of(std::string_view text) {
  constexpr std::size_t sampled_bytes = 256 << 10;
  char best = '\t';
  std::size_t most_rows = 0;
  // In a tie the comma loses, since it may be a decimal sign.
  for (const char separator : {';', '\t', ','}) {
    std::map<std::size_t, std::size_t, std::greater<>> rows_by_width;
    try {
      read_csv_rows(text.substr(0, sampled_bytes), separator,
                    [&](const std::vector<std::string>& cells, std::size_t /*line*/) {
                      ++rows_by_width[cells.size()];
                    });
    } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): the rows before it count
    }
    const auto usual =
        std::ranges::max_element(rows_by_width, {}, [](const auto& entry) { return entry.second; });
    if (usual != rows_by_width.end() && usual->first > 1 && usual->second > most_rows) {
      best = separator;
      most_rows = usual->second;
    }
  }
  return best;
}

#ifdef COTENANT_HAS_LIBCSV

void read_csv_rows(std::string_view text, char separator, const row_reader& read) {
  // The library's callbacks only collect, because no exception may pass through C.
  std::vector<std::vector<std::string>> rows(1);
  const auto add_cell = [](void* bytes, std::size_t size, void* all) {
    static_cast<decltype(rows)*>(all)->back().emplace_back(
        trimmed({static_cast<char*>(bytes), size}));
  };
  const auto end_row = [](int /*terminator*/, void* all) {
    static_cast<decltype(rows)*>(all)->emplace_back();
  };
  const auto pass_on = [&](std::size_t line) {
    for (std::vector<std::string>& cells : std::span{rows}.first(rows.size() - 1)) {
      if (!std::ranges::all_of(cells, &std::string::empty)) {
        read(cells, line);
      }
    }
    rows.erase(rows.begin(), rows.end() - 1);
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner{&parser, csv_free};
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  std::size_t line = 0;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    ++line;
    if (csv_parse(&parser, text.data(), length, add_cell, end_row, &rows) != length) {
      throw input_error(
          fmt::format("line {}: a quote is misplaced; a cell that holds one must be in quotes, "
                      "with its own doubled",
                      line));
    }
    pass_on(line);
    text.remove_prefix(length);
  }
  require(csv_fini(&parser, add_cell, end_row, &rows) == 0, "a quote is never closed");
  pass_on(line);
}

#else

void read_csv_rows(std::string_view /*text*/, char /*separator*/, const row_reader& /*read*/) {
  throw input_error("cotenant was built without libcsv, so it reads only JSON Lines");
}

#endif

}  // namespace cotenant::launcher
