#pragma once

#include <memory>
#include <optional>
#include <string>

namespace cotenant::workloads::command {

/// A regular expression, in ECMAScript's syntax, that is sought in each line of a program's output.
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
  struct compiled;
  std::shared_ptr<const compiled> compiled_;
};

}  // namespace cotenant::workloads::command
