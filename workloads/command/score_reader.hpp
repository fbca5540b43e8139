#pragma once

#include "model/results/score_unit.hpp"
#include "workloads/command/output_pattern.hpp"

namespace cotenant::workloads::command {

/// Reads a program's score from its lines. The pattern's group only points at the number, which is
/// read whole and with its unit: "1.5k steps/s" is 1500.
class score_reader {
 public:
  score_reader(const std::string& expression, score_direction better);

  /// The score of the line's last match, in the first unit that was seen. Null if nothing matches.
  /// Throws std::runtime_error if the line has no clear speed where the pattern expects one.
  [[nodiscard]] std::optional<double> score_in(const std::string& line);

  /// Empty if the program prints none.
  [[nodiscard]] const std::string& unit() const { return unit_; }

 private:
  [[nodiscard]] std::optional<printed_score> in_other_unit(const std::string& line) const;

  output_pattern pattern_;
  std::string expression_;
  score_direction better_;
  std::string unit_;
  std::string printed_unit_;  ///< That of the last line that matched.
};

}  // namespace cotenant::workloads::command
