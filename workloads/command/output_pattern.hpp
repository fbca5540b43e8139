#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/settings/settings.hpp"

namespace re2 {
class RE2;  // NOLINT(readability-identifier-naming)
}

namespace cotenant::workloads::command {

/// The places in a line of a match and of its group.
struct pattern_match {
  std::size_t start;
  std::size_t end;
  std::size_t group_start;
  std::size_t group_end;
};

/// A regular expression, in RE2's syntax, that is sought in each line of a program's output.
class output_pattern {
 public:
  /// Throws input_error with the cause alone.
  explicit output_pattern(const std::string& expression);

  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] bool matches(const std::string& line) const;
  /// The expression must have one group.
  [[nodiscard]] std::optional<pattern_match> last_match(const std::string& line) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

/// Throws input_error if RE2 refuses the `score` or `ready` of a tenant that is about to run.
void check_output_patterns(const tenant_settings& settings);

}  // namespace cotenant::workloads::command
