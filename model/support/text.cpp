#include "model/support/text.hpp"

#include <algorithm>
#include <numeric>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/support/json.hpp"

namespace cotenant::inline model {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// The word in $'...' quotes, which can show a line break on one line.
std::string escaped_word(const std::string& word) {
  std::string text = "$'";
  for (const char c : word) {
    if (c == '\n' || c == '\t') {
      text += c == '\n' ? "\\n" : "\\t";
    } else if (c == '\\' || c == '\'') {
      text += {'\\', c};
    } else {
      text += c >= ' ' && c <= '~' ? std::string(1, c)
                                   : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return text + '\'';
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u202f"}) {
      if (text.starts_with(space)) {
        text.remove_prefix(space.size());
      }
      if (text.ends_with(space)) {
        text.remove_suffix(space.size());
      }
    }
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    const auto end = text.find(separator);
    pieces.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) {
      return pieces;
    }
    text.remove_prefix(end + 1);
  }
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::map<std::string, std::string> variables_of(const std::vector<std::string>& entries) {
  std::map<std::string, std::string> variables;
  for (const auto& entry : entries) {
    variables[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
  }
  return variables;
}

std::string canonical_name(std::string_view text) {
  std::string name{trimmed(text)};
  for (char& c : name) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    } else if (c == '_' || c == ' ') {
      c = '-';
    }
  }
  return name;
}

std::optional<std::string> nearest_name(std::string_view word,
                                        const std::vector<std::string>& candidates) {
  const std::string wanted = canonical_name(word.substr(0, 64));
  const auto distance = [&](const std::string& each) { return edit_distance(wanted, each); };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  // With more than about a third of the letters changed, a suggestion is only a guess.
  const bool is_close =
      nearest != candidates.end() && distance(*nearest) <= (wanted.size() + 1) / 3;
  return is_close ? std::optional{*nearest} : std::nullopt;
}

std::string printable(std::string_view text) {
  std::string line{text};
  if (std::ranges::any_of(line, [](unsigned char c) { return c >= 0x80; })) {
    line = parse_json(dump_json(line)).get<std::string>();  // replaces what is not UTF-8
  }
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    if (byte < 0x20 || byte == 0x7f) {
      line[i] = ' ';
    } else if (byte == 0xc2 && static_cast<unsigned char>(line[i + 1]) < 0xa0) {
      line.replace(i, 2, " ");  // U+0080 to U+009F are controls too
    }
  }
  return line;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

std::string counted(std::int64_t count, std::string_view noun) {
  if (count == 1) {
    return fmt::format("1 {}", noun);
  }
  if (noun.ends_with('y')) {
    return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  }
  return fmt::format("{} {}{}", count, noun, noun.ends_with('s') ? "es" : "s");
}

std::string shell_line(const std::vector<std::string>& words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.,/=:%+@";
  std::vector<std::string> safe;
  for (const auto& word : words) {
    if (printable(word) != word) {
      safe.push_back(escaped_word(word));
      continue;
    }
    const bool needs_quotes = word.empty() || word.find_first_not_of(plain) != std::string::npos;
    safe.push_back(needs_quotes ? "'" + boost::replace_all_copy(word, "'", "'\\''") + "'" : word);
  }
  return joined(safe, " ");
}

std::string and_list(std::vector<std::string> pieces) {
  if (pieces.size() < 2) {
    return joined(pieces, "");
  }
  const std::string last = pieces.back();
  pieces.pop_back();
  return joined(pieces, ", ") + " and " + last;
}

std::string shortened(const std::string& text, std::size_t most) {
  if (text.size() <= most) {
    return text;
  }
  const auto character_start = [&](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(text[at]) & 0xc0U) == 0x80) {
      --at;
    }
    return at;
  };
  const std::size_t half = (most - 3) / 2;
  return text.substr(0, character_start(half)) + "..." +
         text.substr(character_start(text.size() - half));
}

}  // namespace cotenant::inline model
