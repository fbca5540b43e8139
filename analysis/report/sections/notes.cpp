#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/runs/joining/merge.hpp"

namespace cotenant::analysis {
namespace {

std::vector<std::string> why_figures_are_missing(const analysis::report& report,
                                                 std::size_t index) {
  std::vector<std::string> sentences;
  const point_summary& summary = report.points[index];
  if (summary.reason) {
    const bool resumable =
        report.source->runs[summary.source->run].has_file &&
        (summary.status == point_status::incomplete || summary.status == point_status::not_run);
    sentences.push_back(
        fmt::format("{}: {}{}", name_of(summary.status), *summary.reason,
                    resumable ? "; the same command with --resume runs the rest" : ""));
  }
  for (const tenant_slowdown& each : report.interferences[index].tenants) {
    for (const point_summary* baseline :
         {each.baseline, each.lone_copy != each.baseline ? each.lone_copy : nullptr}) {
      if (baseline != nullptr && baseline != &summary &&
          (baseline->status == point_status::failed || baseline->status == point_status::refused)) {
        sentences.push_back(
            fmt::format("{} {}, so it has no slowdown: {}", baseline_name(baseline->scenario()),
                        baseline->status == point_status::failed ? "failed" : "was refused",
                        baseline->reason.value_or("")));
      }
    }
  }
  return sentences;
}

/// In a placement "verified" means measured, and a measurement replaces its prediction.
std::vector<point_caution> cautions_to_print(const analysis::report& report, std::size_t index) {
  if (!report.placement) {
    return report.cautions[index];
  }
  const bool is_shown =
      std::ranges::count(report.placement->gpus, index, &gpu_outcome::shown_point) > 0;
  return filtered(report.cautions[index], [&](const point_caution& each) {
    return is_shown && each.kind != caution_kind::unverified &&
           each.kind != caution_kind::unverified_loop;
  });
}

/// Whether a caution only records a circumstance, and casts no doubt on the figures beyond what the
/// decision says.
bool is_minor(const point_caution& noted) {
  using enum caution_kind;
  constexpr std::array minor{one_trial,          settled_late,       windows_lengthened,
                             unverified,         unverified_loop,    units_differ,
                             no_lower_priority,  no_higher_priority, mask_unblocks_streams,
                             hip_kernels_unseen, kernels_unseen,     device_unwatched,
                             no_idle_share,      trace_spread,       tokens_in_chunks};
  return std::ranges::count(minor, noted.kind) > 0;
}

/// Sentences, each with the points that it is about.
using note_list = first_seen_map<std::string, std::vector<std::size_t>>;

void write_notes(std::vector<std::string>& to, const note_list& notes, const place_names& names) {
  for (const auto& [text, points] : notes.entries()) {
    to.push_back(at_place(names.of(points), text));
  }
}

}  // namespace

remarks remarks_on(const analysis::report& report, const std::vector<std::size_t>& decisive) {
  note_list missing;
  note_list major;
  note_list minor;
  for (const std::size_t index : report.design.points) {
    for (const std::string& sentence : why_figures_are_missing(report, index)) {
      missing[sentence].push_back(index);
    }
    const auto cautions = cautions_to_print(report, index);
    const model::scenario& scenario = report.points[index].scenario();
    for (const std::string& text :
         caution_sentences(filtered(cautions, std::not_fn(is_minor)), scenario)) {
      major[text].push_back(index);
    }
    for (const std::string& text : caution_sentences(filtered(cautions, is_minor), scenario)) {
      minor[text].push_back(index);
    }
  }
  if (report.source->paired) {
    for (const std::size_t index : unmatched_points(*report.source)) {
      missing["The other file has no point with these settings."].push_back(index);
    }
  }
  remarks notes;
  write_notes(notes.pressing, missing, {report.design, report.design.points});
  const place_names names{report.design, report.measured_points()};
  const std::set<std::size_t> named{decisive.begin(), decisive.end()};
  for (const auto& [text, points] : major.entries()) {
    const bool is_pressing =
        std::ranges::any_of(points, [&](std::size_t index) { return named.contains(index); });
    (is_pressing ? notes.pressing : notes.other).push_back(at_place(names.of(points), text));
  }
  write_notes(notes.other, minor, names);
  for (const run_header& run : report.source->runs) {
    for (const std::string& note : later_release_notes(run)) {
      notes.pressing.push_back(at_place(report.source->runs.size() > 1 ? run.source : "", note));
    }
  }
  return notes;
}

}  // namespace cotenant::analysis
