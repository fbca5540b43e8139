#include "workloads/command/output_pattern.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

namespace {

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

std::optional<pattern_match> output_pattern::last_match(const std::string& line) const {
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
  const auto start = static_cast<std::size_t>(match.data() - line.data());
  // A group that took no part in the match has no place.
  const std::size_t group_start =
      group.data() != nullptr ? static_cast<std::size_t>(group.data() - line.data()) : 0;
  return pattern_match{start, start + match.size(), group_start, group_start + group.size()};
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
