#include "workloads/command/output_pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

namespace {

/// Whether an edge of the group lies inside a number. A comma or an exponent next to the group
/// counts only if the expression does not match it, since "1,2.5,3" may be a list.
bool cuts_a_number(const std::string& line, re2::StringPiece match, re2::StringPiece group) {
  static const RE2 in_digits{R"(\d(\.?\n|\n\.)\d)"};
  static const RE2 goes_on_before{R"(\d([.,]|\.?[eE][-+]?)\n)"};
  static const RE2 goes_on_after{R"(\n([.,]|[eE][-+]?)\d)"};
  const auto found_at = [&](const char* edge, const RE2& around) {
    // A line holds no line feed, so one can mark the edge.
    return RE2::PartialMatch(
        std::string{line}.insert(static_cast<std::size_t>(edge - line.data()), 1, '\n'), around);
  };
  const char* const end = group.data() + group.size();
  return group.data() != nullptr &&
         (found_at(group.data(), in_digits) || found_at(end, in_digits) ||
          (group.data() == match.data() && found_at(group.data(), goes_on_before)) ||
          (end == match.data() + match.size() && found_at(end, goes_on_after)));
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
  static const RE2 in_thousands{R"([1-9]\d{0,2},\d{3}((,\d{3}){1,5}(\.\d{1,17})?|\.\d{1,17}))"};
  std::string text = without_punctuation(captured);
  if (RE2::FullMatch(text, in_thousands)) {
    std::erase(text, ',');
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(value) &&
                 value >= 0
             ? std::optional{value}
             : std::nullopt;
}

std::string why_refused(const RE2& expression) {
  const std::string& part = expression.error_arg();
  if (part.starts_with("(?") && RE2::PartialMatch(expression.pattern(), R"(\(\?<?[=!])")) {
    return "looks ahead or behind, which RE2 cannot do; match the text beside the number instead, "
           "as in '([0-9.]+) ms' for '([0-9.]+)(?= ms)', or '([0-9.]+) [^m]' for '([0-9.]+) (?!m)'";
  }
  if (RE2::FullMatch(part, R"(\\[1-9])")) {
    return "refers back to a group, which RE2 cannot do; write that group's expression again, "
           "inside (?:...)";
  }
  return fmt::format("is no regular expression in RE2's syntax ({})",
                     printable(expression.error()));
}

}  // namespace

output_pattern::output_pattern(const std::string& expression) {
  RE2::Options options{RE2::Quiet};
  options.set_encoding(RE2::Options::EncodingLatin1);  // bytes, since output need not be UTF-8
  expression_ = std::make_shared<const RE2>(expression, options);
  if (!expression_->ok()) {
    throw input_error(why_refused(*expression_));
  }
  require(
      groups() == groups_in(expression),
      R"(has a bracket that is unclear; write a group as (...), and a literal bracket as \( or \[)");
}

std::size_t output_pattern::groups() const {
  return static_cast<std::size_t>(expression_->NumberOfCapturingGroups());
}

bool output_pattern::matches(const std::string& line) const {
  return RE2::PartialMatch(line, *expression_);
}

std::optional<double> output_pattern::score_in(const std::string& line) const {
  std::optional<std::array<re2::StringPiece, 2>> last;  // the match and its group
  std::array<re2::StringPiece, 2> found;
  for (std::size_t from = 0;
       from <= line.size() &&
       expression_->Match(line, from, line.size(), RE2::UNANCHORED, found.data(), 2);) {
    last = found;
    from = static_cast<std::size_t>(found[0].data() - line.data()) +
           std::max<std::size_t>(found[0].size(), 1);
  }
  if (!last) {
    return std::nullopt;
  }
  const auto [match, group] = *last;
  const std::string captured{group.begin(), group.end()};
  if (cuts_a_number(line, match, group)) {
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

void check_output_patterns(const tenant_settings& settings) {
  const auto& own = settings.own<program_settings>();
  const auto ready = is_url(own.ready.value_or("")) ? std::nullopt : own.ready;
  for (const auto& [name, text] : {std::pair{"score", own.score}, std::pair{"ready", ready}}) {
    try {
      static_cast<void>(output_pattern{text.value_or("")});
    } catch (const input_error& error) {
      throw input_error(fmt::format("{}: {} {}", name, in_quotes(text.value_or("")), error.what()));
    }
  }
}

}  // namespace cotenant::workloads::command
