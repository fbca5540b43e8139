#include <set>

#include <fmt/format.h>

#include "analysis/report/answer/places.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string placement_sentence(const model::results& results, const divided_study& study) {
  std::set<std::string> hosts;
  std::set<std::string> devices;
  for (const std::size_t run : study.runs) {
    const machine_info& machine = results.runs[run].machine;
    hosts.insert(machine.hostname);
    for (const device_info& each : machine.devices) {
      devices.insert(machine.hostname + each.id().value_or(""));
    }
  }
  return fmt::format("This report has {} of {}, each with {}, from {} of {}.{}",
                     study.division.count - std::ssize(study.missing),
                     counted(study.division.count, "part"),
                     study.division.whole_study ? "the whole study" : "a share of the points",
                     counted(std::ssize(devices), "device"), counted(std::ssize(hosts), "node"),
                     devices.size() > 1 && !study.division.whole_study
                         ? " The arms of a comparison shared a device; other points may not have."
                         : "");
}

std::string parts_sentence(const divided_study& study, const unit_set& parts,
                           std::string_view of_one, std::string_view of_several) {
  const bool one = parts.size() == 1;
  return parts.empty()
             ? ""
             : fmt::format("{} {} of {} {}.", one ? "Part" : "Parts", unit_set_text(parts),
                           study.division.count, one ? of_one : of_several);
}

std::string oddness_sentence(const analysis::report& report, const odd_rank& rank) {
  const run_header& run = report.source->runs[rank.run];
  std::string text = fmt::format("{} (part {}, {}) differs from its fellows", run.machine.hostname,
                                 run.part.value_or(study_part{}).number, run.source);
  if (!rank.figures.empty()) {
    const odd_figure& furthest = rank.figures.front();
    const auto& tenants = report.points[furthest.point].scenario().tenants;
    const std::string where = report.design.label(furthest.point, {run_dimension});
    text += fmt::format(
        ": {} {} is {} times their median{}{}{}",
        tenants.size() > 1 ? tenants[furthest.tenant].name + "'s" : "its",
        furthest.by_p99 ? "p99" : "QPS", ratio_text(furthest.ratio, furthest.ratio_ci95),
        where.empty() ? "" : " at ", where,
        rank.figures.size() > 1
            ? fmt::format(", and {} more of its figures stand apart", rank.figures.size() - 1)
            : "");
  }
  if (!rank.differences.empty()) {
    text += fmt::format("{} its set-up ({})", rank.figures.empty() ? " in" : "; so does",
                        joined(rank.differences, "; "));
  }
  return text + '.';
}

}  // namespace

std::string missing_parts_sentence(const divided_study& study) {
  return parts_sentence(study, study.missing, "is missing", "are missing");
}

std::vector<std::string> part_sentences(const analysis::report& report) {
  const model::results& results = *report.source;
  std::vector<std::string> sentences;
  if (report.divisions.size() > 1) {
    sentences.push_back(
        fmt::format("These files are parts of {} different studies, or of divisions of one.",
                    report.divisions.size()));
  }
  for (const divided_study& study : report.divisions) {
    const auto add = [&](const std::string& sentence) {
      if (!sentence.empty()) {
        sentences.push_back(at_place(report.divisions.size() > 1
                                         ? "the study of " + results.runs[study.runs.front()].source
                                         : "",
                                     sentence));
      }
    };
    if (study.runs.size() > 1) {
      add(placement_sentence(results, study));
      add(missing_parts_sentence(study));
    } else if (!study.missing.empty()) {
      add(fmt::format("This is part {} alone; report the files of all {} together. {}",
                      study.division.number, study.division.count, missing_parts_sentence(study)));
    }
    add(parts_sentence(study, study.unfinished, "is unfinished", "are unfinished"));
    add(parts_sentence(study, study.failed, "has a point that failed", "have points that failed"));
    for (const odd_rank& rank : study.odd_ranks) {
      add(oddness_sentence(report, rank));
    }
    if (study.division.whole_study && study.runs.size() > 1 && study.odd_ranks.empty() &&
        study.failed.empty() && study.unfinished.empty()) {
      add(study.figures_compared ? "These trials show no node to differ from its fellows."
                                 : "It takes two trials on each to tell nodes apart.");
    }
  }
  return sentences;
}

}  // namespace cotenant::analysis
