#include "analysis/layout/part_notes.hpp"

#include <set>

#include <fmt/format.h>

#include "analysis/numbers.hpp"
#include "model/text.hpp"

namespace cotenant {
namespace {

std::string whereabouts_sentence(const results& all, const divided_study& study) {
  std::set<std::string> hosts;
  std::set<std::string> devices;
  for (const std::size_t run : study.runs) {
    const machine_info& machine = all.runs[run].machine;
    hosts.insert(machine.hostname);
    for (const device_info& each : machine.devices) {
      devices.insert(machine.hostname + each.uuid.value_or(each.pci_address.value_or("")));
    }
  }
  return fmt::format("{} of {} ran {} on {} of {}.{}",
                     study.division.count - std::ssize(study.missing),
                     counted(study.division.count, "part"),
                     study.division.whole_study ? "the whole study" : "their share of the points",
                     counted(std::ssize(devices), "device"), counted(std::ssize(hosts), "node"),
                     devices.size() > 1 && !study.division.whole_study
                         ? " The arms of a comparison shared a device; other points may not have."
                         : "");
}

std::string oddness_sentence(const report& analysed, const odd_rank& rank) {
  const run_header& run = analysed.source->runs[rank.run];
  std::string text = fmt::format("{} (part {}, {}) differs from its fellows", run.machine.hostname,
                                 run.part.value_or(study_part{}).number, run.source);
  if (!rank.figures.empty()) {
    const odd_figure& furthest = rank.figures.front();
    const auto& tenants = analysed.points[furthest.point].source->whole.tenants;
    const std::string where = analysed.shape.label(furthest.point, {run_dimension});
    text += fmt::format(
        ": {} {} is {} times their median{}{}{}",
        tenants.size() > 1 ? tenants[furthest.tenant].name + "'s" : "its",
        furthest.metric == metric_kind::qps ? "QPS" : "p99",
        ratio_text(furthest.ratio, furthest.ratio_ci95), where.empty() ? "" : " at ", where,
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
  const bool one = study.missing.size() == 1;
  return study.missing.empty()
             ? ""
             : fmt::format("{} {} of {} {} missing.", one ? "Part" : "Parts",
                           unit_set_text(study.missing), study.division.count, one ? "is" : "are");
}

std::vector<std::string> part_sentences(const report& analysed) {
  std::vector<std::string> sentences;
  for (const divided_study& study : analysed.divisions) {
    if (study.runs.size() > 1) {
      sentences.push_back(whereabouts_sentence(*analysed.source, study));
    }
    if (!study.missing.empty()) {
      sentences.push_back(missing_parts_sentence(study) +
                          " `launcher report` merges the parts' files.");
    }
    for (const odd_rank& rank : study.odd_ranks) {
      sentences.push_back(oddness_sentence(analysed, rank));
    }
    if (study.division.whole_study && study.runs.size() > 1 && study.odd_ranks.empty()) {
      sentences.emplace_back(study.figures_compared
                                 ? "These trials show no node to differ from its fellows."
                                 : "It takes two trials on each to tell nodes apart.");
    }
  }
  return sentences;
}

}  // namespace cotenant
