#include "analysis/report/decision/decision.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/sections/sections.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

/// Where the points were measured, and how often.
sentences evidence_of(const analysis::report& report, const std::vector<std::size_t>& points) {
  std::set<std::string> devices;
  std::set<std::size_t> trials;
  bool has_host = false;
  for (const std::size_t index : points) {
    const point_summary& each = report.points[index];
    const device_info* const device = each.machine->device_of(each.settings());
    if (device != nullptr && !workloads::traits_of(each.settings()).is_external) {
      devices.insert(device->name);
      has_host |= device->backend == backend_kind::host;
    }
    if (!each.is_predicted()) {
      trials.insert(each.trials.size());
    }
  }
  const std::string names = and_list({devices.begin(), devices.end()});
  sentences all;
  if (trials.empty()) {
    all.push_back(fmt::format(
        "Predicted from profiles{}, and not measured. A measurement is likely to lie within the "
        "range in brackets.",
        names.empty() ? "" : " taken on " + names));
  } else {
    all.push_back(fmt::format("Measured {}in {}{}{}.", names.empty() ? "" : "on " + names + ", ",
                              trials.size() > 1 ? fmt::format("{} to ", *trials.begin()) : "",
                              counted(static_cast<std::int64_t>(*trials.rbegin()), "trial"),
                              points.size() > 1 ? " a point" : ""));
  }
  if (has_host) {
    all.emplace_back(devices.size() > 1 ? "The host's are CPU figures."
                                        : "These are CPU figures, not a GPU's.");
  }
  return all;
}

decision profile_decision(const analysis::report& report) {
  decision made{
      .result = conclusions_of(report),
      .action = {"To size this program for a rate and a target, name the profile in a fleet file "
                 "and run `launcher place`. `launcher predict` tries any one mix."}};
  if (const std::string file = results_file(report); !file.empty()) {
    made.next = {"See how much more several replicas could serve",
                 {"launcher", "predict", "--profile", file, "--procs", "1,2,4"}};
  }
  return made;
}

decision check_decision(const analysis::report& report) {
  const bool all_hold =
      !report.checks.empty() && std::ranges::all_of(report.checks, &checked_figure::is_in_range);
  return {.result = conclusions_of(report),
          .action = {all_hold ? "Go by the measured figures. The predictions agree with them."
                              : "Go by the measured figures, and check any other prediction from "
                                "these profiles before you rely on it."}};
}

decision unranked_decision(const analysis::report& report) {
  constexpr std::size_t most_findings = 2;
  decision made{.result = conclusions_of(report), .why = finding_sentences(report)};
  made.why.resize(std::min(made.why.size(), most_findings));
  made.action = {report.source->paired
                     ? "For a verdict on the new results, add --fail-if-slower with the loss that "
                       "you would tolerate."
                     : "There is nothing to choose between these points, since their work or their "
                       "circumstances differ."};
  return made;
}

decision decision_about_points(const analysis::report& report) {
  const std::vector<std::size_t> measured = report.measured_points();
  if (report.gate) {
    return gate_decision(report, *report.gate);
  }
  if (measured.empty()) {
    return {.result = {"No point has figures."}, .action = {"See the notes for the reasons."}};
  }
  if (!report.tunings.empty()) {
    return tuning_decision(report, report.tunings.front());
  }
  if (report.is_of_profile()) {
    return profile_decision(report);
  }
  if (report.has_predictions() && !report.is_all_predicted()) {
    return check_decision(report);
  }
  if (std::ranges::any_of(report.choices,
                          [](const choice& each) { return each.points.size() > 1; })) {
    return choosing_decision(report);
  }
  return measured.size() == 1 ? one_point_decision(report, measured.front())
                              : unranked_decision(report);
}

}  // namespace

fact_list decision::parts() const {
  fact_list facts{.is_prominent = true};
  for (const auto& [label, part] : {std::pair{"Result", &result},
                                    {"Do", &action},
                                    {"Gain", &gain},
                                    {"Cost", &cost},
                                    {"Why", &why}}) {
    for (const std::string& each : *part) {
      facts.items.emplace_back(&each == part->data() ? label : "", each);
    }
  }
  if (!certainty.empty()) {
    facts.items.emplace_back("How sure", joined(certainty, " "));
  }
  return facts;
}

decision decision_of(const analysis::report& report) {
  if (report.placement) {
    return placement_decision(report, *report.placement);
  }
  decision made = decision_about_points(report);
  if (made.points.empty()) {
    made.points = report.measured_points();
  }
  if (!made.points.empty()) {
    const sentences evidence =
        evidence_of(report, report.tunings.empty() ? report.measured_points() : made.points);
    made.certainty.insert(made.certainty.begin(), evidence.begin(), evidence.end());
  }
  if (next_step rest = resuming(report); !rest.command.empty()) {
    made.next = std::move(rest);
  } else if (report.is_all_predicted()) {
    made.next = rerun_with(report, "Check it by measuring", "--check");
  }
  if (const std::string file = results_file(report); made.next.command.empty() && !file.empty()) {
    made.next = {"Read the details", {"launcher", "report", file, "--details"}};
  }
  return made;
}

std::vector<block> decision_blocks(const decision& made, bool is_predicted) {
  fact_list facts = made.parts();
  const bool has_secrets = std::ranges::any_of(made.next.command, [](const std::string& word) {
    return word.find("{secret:") != std::string::npos || word.find("{header:") != std::string::npos;
  });
  if (!made.next.command.empty()) {
    facts.items.emplace_back(
        "Next", made.next.purpose + (has_secrets ? ", with the secrets filled in:" : ":"));
  }
  std::vector<block> blocks{heading{is_predicted ? "Decision (predicted)" : "Decision"}, facts};
  if (!made.next.command.empty()) {
    blocks.emplace_back(command_line{shell_line(made.next.command)});
  }
  return blocks;
}

}  // namespace cotenant::analysis
