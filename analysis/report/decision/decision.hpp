#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/document.hpp"

namespace cotenant::analysis {

struct next_step {
  std::string purpose;  ///< Empty if there is no next step.
  std::vector<std::string> command;
};

/// What a report leads with. A part about which nothing is known is empty.
struct decision {
  sentences result;  ///< What was found, where there was nothing to choose between.
  sentences action;
  sentences gain;
  sentences cost;
  sentences why;
  sentences certainty;
  next_step next;
  std::vector<std::size_t> points;  ///< The points that it rests on.

  /// The parts that it has, each with its label. The next step is not among them.
  [[nodiscard]] fact_list parts() const;
};

decision decision_of(const analysis::report& report);

/// The heading, the parts and the next command.
std::vector<block> decision_blocks(const decision& made, bool is_predicted = false);

// The kinds of decision.

/// choosing.cpp: which of several points to use. Some choice must have more than one.
decision choosing_decision(const analysis::report& report);

/// one_point.cpp
decision one_point_decision(const analysis::report& report, std::size_t point);
/// The main causes at a point, without their advice.
sentences causes_at(const analysis::report& report, std::size_t point);

/// answer/tuning.cpp
decision tuning_decision(const analysis::report& report, const tuning_outcome& outcome);

/// answer/placement.cpp
decision placement_decision(const analysis::report& report, const placement_outcome& outcome);

// gate.cpp

decision gate_decision(const analysis::report& report, const gate_outcome& gate);
/// "Gate failed: ...", in one sentence. Empty if there is no gate.
std::string gate_verdict(const analysis::report& report);
/// A clause, such as "new against old has 0.80 [0.78, 0.82] times the QPS".
std::string miss_text(const analysis::report& report, const gate_miss& miss);

// next_steps.cpp

/// What would take a point further: measuring it until it is decided, or testing its findings.
next_step step_for(const analysis::report& report, std::size_t point);
/// The report's own command with one more flag. Empty unless it is of one run.
next_step rerun_with(const analysis::report& report, const std::string& purpose,
                     const std::string& flag, const std::string& value = "");
/// The same with more trials, where that makes sense.
next_step more_trials(const analysis::report& report, int repeats);
/// Empty unless the run was cut short and can be resumed.
next_step resuming(const analysis::report& report);
/// Empty unless the results are in one file.
next_step exporting(const analysis::report& report, export_target target);
/// The one file that by itself gives this report. Empty if there is none.
std::string results_file(const analysis::report& report);

}  // namespace cotenant::analysis
