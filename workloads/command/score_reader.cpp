#include "workloads/command/score_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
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
  const std::size_t last =
      match.group_end < match.end && line[match.group_end] == ',' ? match.group_end : line.size();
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
  static const RE2 form{R"(( ?([kKMG]))(?:[^\w].*)?)", RE2::Latin1};
  std::string whole;
  char letter = 0;
  if (!RE2::FullMatch(text, form, &whole, &letter)) {
    return 1;
  }
  text.erase(0, whole.size());
  return std::pow(1e3, letter == 'G' ? 3 : 1 + static_cast<int>(letter == 'M'));
}

/// The unit after a number. Empty if that word is none, or is the label of the next number.
std::string unit_after(std::string text, bool is_matched) {
  static const RE2 form{R"( *[(\[]?([\w/\x80-\xff]+)(.*))", RE2::Latin1};
  static const RE2 of_label{R"( *[:=].*| +\d[\d.]*( .*)?)", RE2::Latin1};
  boost::replace_first(text, " per ", "/");
  boost::replace_first(text, " / ", "/");
  std::string word;
  std::string rest;
  return RE2::FullMatch(text, form, &word, &rest) && is_score_unit(word) &&
                 (is_matched || !RE2::FullMatch(rest, of_label))
             ? word
             : "";
}

/// The unit in a label before a number, as in "steps/s: 12" or "Speed (MH/s) = 12".
std::string unit_before(const std::string& text) {
  static const RE2 form{R"(([\w\x80-\xff]+/\w+)[)\]]? *[:=]? *$)", RE2::Latin1};
  std::string word;
  return RE2::PartialMatch(text, form, &word) && is_score_unit(word) ? word : "";
}

/// Plain spaces separate thousands, as in "1 500 steps/s", but they also separate numbers.
void join_thousands(number_in_line& number, const pattern_match& match) {
  static const RE2 leading{R"([1-9]\d{0,2})"};
  static const RE2 groups{R"(((?: \d{3})+(?:\.\d+)?)((?:[ a-zA-Z].*)?))", RE2::Latin1};
  static const RE2 ends_in_leading{R"((^| )[1-9]\d{0,2} $)", RE2::Latin1};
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
  static const RE2 in_clock_before{R"((^|\W)\d+[:hm]$)", RE2::Latin1};
  static const RE2 in_clock_after{R"(^([:hm]|min)\d)", RE2::Latin1};
  number_in_line number = number_at(line, match);
  require(!RE2::PartialMatch(number.before, negative) ||
              (match.start < number.before.size() && match.group_start == number.before.size()),
          "it is below 0");
  require(!RE2::PartialMatch(number.after, in_clock_after) &&
              !RE2::PartialMatch(number.before, in_clock_before),
          "it is only part of a time; have the program print seconds");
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
  static const RE2 no_number{R"((?i)-?\b(nan|inf(inity)?|n/a|none|null)\b|\?|-(\d))", RE2::Latin1};
  RE2::GlobalReplace(&line, no_number, R"(1\3)");
  return line;
}

}  // namespace

score_reader::score_reader(const std::string& expression, score_direction better)
    : pattern_(expression), expression_(expression), better_(better) {}

std::optional<double> score_reader::score_in(const std::string& line) {
  try {
    const auto match = pattern_.last_match(line);
    if (!match) {
      require(!pattern_.matches(with_numbers(line)), "it is no number above 0");
      return std::nullopt;
    }
    const auto score = oriented(score_at(line, *match, expression_), better_);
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
