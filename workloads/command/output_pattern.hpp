#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/settings/settings.hpp"

namespace re2 {
class RE2;  // NOLINT(readability-identifier-naming)
}

namespace cotenant::workloads::command {

/// A regular expression, in RE2's syntax, that is sought in each line of a program's output.
class output_pattern {
 public:
  /// Throws input_error with the cause alone.
  explicit output_pattern(const std::string& expression);

  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] bool matches(const std::string& line) const;
  /// The number that its group holds in the line's last match. Null if there is none. Throws
  /// std::runtime_error if that is no number.
  [[nodiscard]] std::optional<double> score_in(const std::string& line) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

/// Throws input_error if RE2 refuses the `score` or `ready` of a tenant that is about to run.
void check_output_patterns(const tenant_settings& settings);

}  // namespace cotenant::workloads::command
