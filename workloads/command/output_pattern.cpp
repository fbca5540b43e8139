#include "workloads/command/output_pattern.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::workloads::command {

namespace {

/// Whether the group begins or ends between two digits of one number.
bool splits_digits(const std::string& line, const std::ssub_match& group) {
  static const std::regex joint{R"(\d(\.?\n|\n\.)\d)"};
  const auto splits_at = [&](std::string::const_iterator edge) {
    const std::string before{edge - std::min<std::ptrdiff_t>(edge - line.begin(), 2), edge};
    const std::string after{edge, edge + std::min<std::ptrdiff_t>(line.end() - edge, 2)};
    return std::regex_search(before + '\n' + after, joint);
  };
  return group.matched && (splits_at(group.first) || splits_at(group.second));
}

/// The same, or the group lies at an edge of the match, and the number goes on beyond that.
bool cuts_a_number(const std::string& line, const std::smatch& match) {
  static const std::regex before{R"(\d([.,]|\.?[eE][-+]?)$)"};
  static const std::regex after{R"(^([.,]|[eE][-+]?)\d)"};
  const auto near = std::min<std::ptrdiff_t>(match.position(), 4);
  return splits_digits(line, match[1]) ||
         (match[1].first == match[0].first &&
          std::regex_search(match[0].first - near, match[0].first, before)) ||
         (match[1].second == match[0].second &&
          std::regex_search(match[0].second, line.end(), after));
}

/// A group such as [0-9.,]+ also takes the full stop or the comma that follows the number.
std::string without_punctuation(const std::string& captured) {
  std::string_view text = trimmed(captured);
  text.remove_suffix(text.ends_with('.') || text.ends_with(',') ? 1 : 0);
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  return std::string{text};
}

/// Null unless it is a number of 0 or more that can be read in only one way, which 1,500 cannot.
std::optional<double> number_in(const std::string& captured) {
  static const std::regex in_thousands{
      R"([1-9]\d{0,2},\d{3}((,\d{3}){1,5}(\.\d{1,17})?|\.\d{1,17}))"};
  std::string text = without_punctuation(captured);
  if (std::regex_match(text, in_thousands)) {
    std::erase(text, ',');
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(value) &&
                 value >= 0
             ? std::optional{value}
             : std::nullopt;
}

}  // namespace

struct output_pattern::compiled {
  std::regex expression;
};

output_pattern::output_pattern(const std::string& expression) {
  // The compiler of expressions recurses.
  constexpr std::size_t longest = 1000;
  require(expression.size() <= longest, "is too long");
  try {
    compiled_ = std::make_shared<compiled>(compiled{std::regex{expression}});
  } catch (const std::regex_error& error) {
    throw input_error(fmt::format("is no regular expression ({})", error.what()));
  }
}

std::size_t output_pattern::groups() const { return compiled_->expression.mark_count(); }

bool output_pattern::matches(const std::string& line) const {
  return std::regex_search(line, compiled_->expression);
}

std::optional<double> output_pattern::score_in(const std::string& line) const {
  std::smatch last;
  for (std::sregex_iterator match{line.begin(), line.end(), compiled_->expression};
       match != std::sregex_iterator{}; ++match) {
    last = *match;
  }
  if (last.empty()) {
    return std::nullopt;
  }
  const std::string captured = last.str(1);
  if (cuts_a_number(line, last)) {
    throw std::runtime_error(
        fmt::format("the group of score took {} from the line {}, which may be only part of a "
                    "number. Let the group take all of it, as ([0-9.,eE+-]+) does, or put what "
                    "stands next to it into the expression",
                    in_quotes(captured), in_quotes(line)));
  }
  if (const auto value = number_in(captured)) {
    return value;
  }
  throw std::runtime_error(fmt::format(
      "the group of score took {} from the line {}, which is not a plain number of 0 or more{}",
      in_quotes(captured), in_quotes(line),
      without_punctuation(captured).find(',') == std::string::npos
          ? ""
          : ". Its comma may be a decimal sign; if it separates thousands, remove it, as in "
            "sh -c 'PROGRAM | sed -u s/,//g'"));
}

}  // namespace cotenant::workloads::command
