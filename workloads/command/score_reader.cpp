#include "workloads/command/score_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/support/error.hpp"

namespace cotenant::workloads::command {

namespace {

using re2::StringPiece;

constexpr const char* pin_it_down = "put what stands next to it into the expression";

/// A line, cut where its number begins and ends.
struct number_in_line {
  std::string before;
  std::string digits;
  std::string after;
};

/// The whole number that the group takes some of. A comma that the expression itself matches
/// separates the items of a list.
number_in_line number_at(const std::string& line, const pattern_match& match) {
  static const RE2 form{
      R"((?:\d+(?:(?:[.,'_]|\xc2\xa0|\xe2\x80[\xaf\x89])\d+)*|\.\d+)(?:\.?[eE][-+]?\d+)?)",
      RE2::Latin1};
  const bool follows_comma = match.group_start > match.start && line[match.group_start - 1] == ',';
  const bool is_in_list = follows_comma || match.group_end < match.end;
  const std::size_t last =
      is_in_list && line[match.group_end] == ',' ? match.group_end : line.size();
  StringPiece found;
  for (std::size_t from = follows_comma ? match.group_start : 0;
       form.Match(line, from, last, RE2::UNANCHORED, &found, 1);) {
    const auto start = static_cast<std::size_t>(found.data() - line.data());
    from = start + found.size();
    if (from > match.group_start && start < match.group_end) {
      return {line.substr(0, start), std::string{found}, line.substr(from)};
    }
  }
  throw input_error("it is no number");
}

/// Takes a multiplier off the start of a text, as the k of "k steps/s".
double take_multiplier(std::string& text) {
  static const RE2 form{R"(( ?([kKMG]|thousand|million|billion))(?:[^\w].*)?)", RE2::Latin1};
  static const std::map<std::string, double> factors{
      {"k", 1e3},       {"K", 1e3}, {"thousand", 1e3}, {"M", 1e6},
      {"million", 1e6}, {"G", 1e9}, {"billion", 1e9}};
  std::string whole;
  std::string word;
  if (!RE2::FullMatch(text, form, &whole, &word)) {
    return 1;
  }
  text.erase(0, whole.size());
  return factors.at(word);
}

/// "steps per second" and "steps / second" as "steps/second".
std::string with_slashes(std::string text) {
  static const RE2 per{R"([ _-]per[ _-]| ?/ )", RE2::Latin1};
  RE2::GlobalReplace(&text, per, "/");
  return text;
}

/// The unit after a number. Empty if that word is none, or is the label of the next number.
std::string unit_after(const std::string& text, bool is_matched) {
  static const RE2 form{R"( *[(\[]?([\w/\x80-\xff]+(?:-[a-z][\w/]*)?)(.*))", RE2::Latin1};
  static const RE2 of_label{R"( *[:=].*| +\d[\d.]*( .*)?)", RE2::Latin1};
  std::string word;
  std::string rest;
  return RE2::FullMatch(with_slashes(text), form, &word, &rest) && is_score_unit(word) &&
                 (is_matched || !RE2::FullMatch(rest, of_label))
             ? word
             : "";
}

/// The unit in a label before a number, as in "steps/s: 12" or "Time (ms) = 12".
std::string unit_before(const std::string& text) {
  static const RE2 of_ratio{R"(([\w\x80-\xff]+(?:/\w+)+)[)\]]? *[:=]? *$)", RE2::Latin1};
  static const RE2 of_time{R"((?:[(\[]|_|(?:^|\D )\b)(ms|[nu]s|s|secs?|seconds)[)\]]? *[:=] *$)",
                           RE2::Latin1};
  const std::string label = with_slashes(text);
  std::string word;
  return (RE2::PartialMatch(label, of_ratio, &word) || RE2::PartialMatch(label, of_time, &word)) &&
                 is_score_unit(word)
             ? word
             : "";
}

/// The time in several parts that the group takes some of, such as 2m 5s or 1:02:03.
std::optional<printed_score> clock_at(const std::string& line, const pattern_match& match) {
  static const RE2 form{R"((?:(\d+)(?::| ?h[a-z]* ?))?(\d+)(:| ?m(?:in[a-z]*)? ?)(\d+(?:\.\d+)?))",
                        RE2::Latin1};
  std::array<StringPiece, 5> parts;
  for (std::size_t from = 0;
       form.Match(line, from, line.size(), RE2::UNANCHORED, parts.data(), 5);) {
    const auto start = static_cast<std::size_t>(parts[0].data() - line.data());
    from = start + parts[0].size();
    const std::string unit = unit_after(line.substr(from), true);
    const bool has_colons = parts[3] == ":";
    if (from > match.group_start && start < match.group_end &&
        (has_colons ? unit.empty() : unit.starts_with('s'))) {
      require(!has_colons || !parts[1].empty() || std::ranges::count(parts[4], '.') > 0,
              "it may be hours and minutes, or minutes and seconds");
      const auto value = [&](std::size_t part) {
        double number = 0;
        std::from_chars(parts.at(part).data(), parts.at(part).data() + parts.at(part).size(),
                        number);
        return number;
      };
      return printed_score{(3600 * value(1)) + (60 * value(2)) + value(4), "s"};
    }
  }
  return std::nullopt;
}

/// Plain spaces separate thousands, as in "1 500 steps/s", but they also separate numbers.
void join_thousands(number_in_line& number, const pattern_match& match) {
  static const RE2 leading{R"([1-9]\d{0,2})"};
  static const RE2 groups{R"(((?: \d{3})+(?:\.\d+)?)((?:[ a-zA-Z].*)?))", RE2::Latin1};
  static const RE2 ends_in_leading{R"((^|[:=]|(?i)\b(speed|rate|throughput|at)) *[1-9]\d{0,2} $)",
                                   RE2::Latin1};
  static const RE2 one_group{R"(\d{3}(\.\d+)?)"};
  const std::size_t end = number.before.size() + number.digits.size();
  std::string more;
  std::string rest;
  if ((match.end <= end || match.group_end > end) && RE2::FullMatch(number.digits, leading) &&
      RE2::FullMatch(number.after, groups, &more, &rest)) {
    require(
        match.group_end >= end + more.size() || !unit_after(rest, false).empty(),
        fmt::format("it may go on after the space; {}, or let the group take spaces", pin_it_down));
    std::erase(more, ' ');
    number = {number.before, number.digits + more, rest};
  }
  require(
      match.start < number.before.size() || !RE2::FullMatch(number.digits, one_group) ||
          !RE2::PartialMatch(number.before, ends_in_leading),
      fmt::format("it may begin before the space; {}, or let the group take spaces", pin_it_down));
}

/// Removes the separators of thousands, and makes a decimal comma a point. "1,500" can be read in
/// two ways, so the expression has to spell out which is meant.
std::string with_plain_digits(std::string digits, const std::string& expression, bool is_in_group) {
  static const RE2 separators{R"(['_\x80-\xff])", RE2::Latin1};
  static const RE2 in_thousands{R"([1-9]\d{0,2}(,\d{3})+(\.\d+)?)"};
  static const RE2 with_decimal_comma{R"((\d+|[1-9]\d{0,2}(\.\d{3})+),\d+([eE].*)?)"};
  static const RE2 spells_thousands{R"(,(\\d|\[0-9\])\{3\}\)[*+])"};
  static const RE2 spells_decimals{R"(\+,(\\d|\[0-9\])\+)"};
  RE2::GlobalReplace(&digits, separators, "");
  if (digits.find(',') == std::string::npos) {
    return digits;
  }
  const bool may_be_thousands =
      RE2::FullMatch(digits, in_thousands) && !RE2::PartialMatch(expression, spells_decimals);
  const bool may_be_decimal = RE2::FullMatch(digits, with_decimal_comma) &&
                              !RE2::PartialMatch(expression, spells_thousands);
  require(may_be_thousands != may_be_decimal && (may_be_thousands || is_in_group),
          R"(its comma can be read in several ways. Write the group as (\d+(?:,\d{3})*) for )"
          R"(thousands, or as (\d+,\d+) for decimals; in a list, put the comma after the group)");
  std::erase(digits, may_be_thousands ? ',' : '.');
  std::ranges::replace(digits, ',', '.');
  return digits;
}

printed_score score_at(const std::string& line, const pattern_match& match,
                       const std::string& expression) {
  static const RE2 negative{R"((^|[^\w-])-$)", RE2::Latin1};
  if (const auto time = clock_at(line, match)) {
    return *time;
  }
  number_in_line number = number_at(line, match);
  require(!RE2::PartialMatch(number.before, negative) ||
              (match.start < number.before.size() && match.group_start == number.before.size()),
          "it is below 0");
  join_thousands(number, match);
  const std::size_t end = line.size() - number.after.size();
  const std::string digits =
      with_plain_digits(number.digits, expression,
                        match.group_start <= number.before.size() && match.group_end >= end);
  printed_score score;
  const char* const last = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), last, score.value);
  require(error == std::errc{} && stop == last, "it is no number");
  score.value *= take_multiplier(number.after);
  score.unit = match.start < number.before.size() ? unit_before(number.before) : "";
  if (score.unit.empty()) {
    score.unit = unit_after(number.after, match.end > end + 1);
  }
  return score;
}

/// The line with a number wherever a program prints something else for lack of one.
std::string with_numbers(std::string line) {
  static const RE2 no_number{R"((?i)-?\b(nan|inf(inity)?|n/a|none|null)\b|-(\d))", RE2::Latin1};
  RE2::GlobalReplace(&line, no_number, R"(1\3)");
  return line;
}

}  // namespace

score_reader::score_reader(const std::string& expression, score_direction better)
    : pattern_(expression), expression_(expression), better_(better) {}

/// A program may change to a unit that the pattern does not match, as from it/s to s/it.
std::optional<printed_score> score_reader::in_other_unit(const std::string& line) const {
  static const RE2 form{R"((\d[\d.,]* ?)([a-zA-Z\x80-\xff][\w/\x80-\xff]*))", RE2::Latin1};
  std::array<StringPiece, 3> parts;
  for (std::size_t from = 0;
       !printed_unit_.empty() &&
       form.Match(line, from, line.size(), RE2::UNANCHORED, parts.data(), 3);) {
    const auto start = static_cast<std::size_t>(parts[2].data() - line.data());
    from = start + parts[2].size();
    const auto own = oriented({1, std::string{parts[2]}}, better_);
    const std::string as_before = line.substr(0, start) + printed_unit_ + line.substr(from);
    const auto match =
        own && converted(*own, unit_) ? pattern_.last_match(as_before) : std::nullopt;
    if (match) {
      return printed_score{score_at(as_before, *match, expression_).value, std::string{parts[2]}};
    }
  }
  return std::nullopt;
}

std::optional<double> score_reader::score_in(const std::string& line) {
  try {
    const auto match = pattern_.last_match(line);
    const auto printed = match ? score_at(line, *match, expression_) : in_other_unit(line);
    if (!printed) {
      require(!pattern_.matches(with_numbers(line)), "it is no number above 0");
      return std::nullopt;
    }
    // A bare time says too little to be known again in another line.
    if (match && printed->unit.find('/') != std::string::npos) {
      printed_unit_ = printed->unit;
    }
    const auto score = oriented(*printed, better_);
    if (!score) {
      throw input_error("it is a time, which needs --score-better lower");
    }
    require(std::isfinite(score->value), "it is 0, or too large");
    unit_ = unit_.empty() ? score->unit : unit_;
    const auto value = score->unit.empty() ? score->value : converted(*score, unit_);
    require(value.has_value(), fmt::format("its unit is not {}, as before", in_quotes(unit_)));
    return value;
  } catch (const input_error& error) {
    throw std::runtime_error(
        fmt::format("the score in the line {} cannot be used: {}", in_quotes(line), error.what()));
  }
}

}  // namespace cotenant::workloads::command
