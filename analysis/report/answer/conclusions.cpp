#include "analysis/report/answer/conclusions.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/cautions.hpp"
#include "analysis/report/sections/tables.hpp"
#include "analysis/runs/merge.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/scaling.hpp"
#include "model/support/text.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

// More sentences of one kind than this are a table, which the report has already.
constexpr std::size_t most_sentences = 6;

std::string comparison_sentence(const analysis::report& report, const comparison& compared,
                                double ratio) {
  const arm_names arms = arms_of(report, compared);
  const std::string metric = metric_text(compared.metric);
  switch (compared.outcome) {
    case verdict::same:
      return at_place(arms.where,
                      fmt::format("{} is level with {}: their {} is within {:g}%.", arms.candidate,
                                  arms.baseline, metric, compared.request.margin * 100));
    case verdict::inconclusive:
      return at_place(arms.where, fmt::format("these trials cannot tell {} from {}.",
                                              arms.candidate, arms.baseline));
    default:
      return at_place(arms.where,
                      fmt::format("{} is {} than {}, with {} times its {}.", arms.candidate,
                                  name_of(compared.outcome), arms.baseline,
                                  bare_ratio_text(ratio, compared.ratio_ci95), metric));
  }
}

void conclude_comparisons(std::vector<std::string>& sentences, const analysis::report& report) {
  std::vector<const comparison*> measured;
  for (const comparison& each : report.comparisons) {
    if (each.ratio) {
      measured.push_back(&each);
    }
  }
  if (measured.size() > most_sentences) {
    const auto count = [&](verdict outcome) {
      return std::ranges::count(measured, outcome, &comparison::outcome);
    };
    sentences.push_back(
        fmt::format("Of {} comparisons, {} are faster than their baseline, {} slower, {} the same "
                    "and {} inconclusive.",
                    measured.size(), count(verdict::faster), count(verdict::slower),
                    count(verdict::same), count(verdict::inconclusive)));
    std::erase_if(measured, [](const comparison* each) {
      return each->outcome != verdict::faster && each->outcome != verdict::slower;
    });
    std::ranges::sort(measured, {}, &comparison::ratio);
    if (measured.size() > 2) {
      measured = {measured.back(), measured.front()};
    }
  }
  for (const comparison* each : measured) {
    sentences.push_back(comparison_sentence(report, *each, each->ratio.value_or(0)));
  }
}

void conclude_scaling(std::vector<std::string>& sentences, const analysis::report& report) {
  if (main_axis(report.design) == nullptr) {
    return;
  }
  const dimension& axis = *main_axis(report.design);
  const auto groups = report.design.groups({axis.name});
  if (groups.size() > most_sentences) {
    return;
  }
  const auto by_score = [&](std::size_t index) {
    return scaled_group(axis, report.points[index])->goes_by_score();
  };
  const auto qps_at = [&](std::size_t index) {
    return estimate_text(scaled_group(axis, report.points[index])
                             ->metric(by_score(index) ? metric_kind::score : metric_kind::qps));
  };
  for (const auto& group : groups) {
    for (const std::size_t at : group) {
      const scaling_step& step = report.scaling[at].overall;
      if ((!step.levels_off && !step.still_rising) || by_score(at)) {
        continue;
      }
      std::string sentence = fmt::format("{}QPS {} {}, where it is {}.",
                                         axis.tenant.empty() ? "" : axis.tenant + "'s ",
                                         step.levels_off ? "stops rising at" : "is still rising at",
                                         named_value(axis, at), qps_at(at));
      if (step.falls_to) {
        sentence += fmt::format(" It falls to {} at {}.", qps_at(*step.falls_to),
                                named_value(axis, *step.falls_to));
      }
      sentences.push_back(at_place(report.design.label(at, {axis.name}), sentence));
    }
  }
}

/// For points that all have a score, or are all jobs. Null for others.
std::optional<std::string> best_program_sentence(const analysis::report& report) {
  const auto total_at = [&](std::size_t index) -> const group_summary& {
    return report.points[index].total;
  };
  const std::size_t best = std::ranges::max(report.design.points, {}, [&](std::size_t index) {
    return score_of(report.points[index]).value_or(score{}).merit;
  });
  const model::settings settings = report.points[best].settings();
  const std::string where =
      report.design.points.size() > 1 ? ", at " + report.design.label(best) : "";
  if (total_at(best).score && !settings.paced() && !settings.has_target()) {
    return fmt::format("The {}total score is {}{}.", where.empty() ? "" : "best ",
                       estimate_text(total_at(best).metric(metric_kind::score)), where);
  }
  if (total_at(best).qps &&
      workloads::has_open_ended_window(report.points[best].source->scenario) &&
      !settings.has_target()) {
    return fmt::format("{} {} runs an hour{}.",
                       where.empty() ? "The copies make" : "The most measured is",
                       estimate_text(total_at(best).qps.value_or(estimate{}).scaled(3600)), where);
  }
  return std::nullopt;
}

void conclude_best(std::vector<std::string>& sentences, const analysis::report& report) {
  const analysis::design& design = report.design;
  // More QPS of smaller queries is no better.
  const auto changes_work = [](const dimension& each) {
    return each.spec != nullptr && each.spec->effect == work_effect::changes;
  };
  if (std::ranges::any_of(design.by_case, changes_work) ||
      std::ranges::any_of(design.varying, [&](const dimension& each) {
        return changes_work(each) || !each.tenant.empty();
      })) {
    return;
  }
  const auto qps_of = [&](std::size_t index) {
    return report.points[index].total.qps.value_or(estimate{}).mean;
  };
  if (const auto sentence = best_program_sentence(report)) {
    sentences.push_back(*sentence);
    return;
  }
  const std::size_t best = std::ranges::max(design.points, {}, qps_of);
  const group_summary& total = report.points[best].total;
  if (!total.qps || total.latency.count() == 0) {
    return;
  }
  sentences.push_back(fmt::format(
      "{} {} QPS in all{}, with a p99 latency of {}{} ms.",
      design.points.size() > 1 ? "The most measured is" : "The workers reach",
      estimate_text(total.qps), design.points.size() > 1 ? ", at " + design.label(best) : "",
      total.p99_is_lower_bound() ? "over " : "", rounded_text(total.latency.quantile_ms(0.99))));
}

std::vector<std::string> why_figures_are_missing(const analysis::report& report, std::size_t index,
                                                 bool searched) {
  std::vector<std::string> sentences;
  const point_summary& summary = report.points[index];
  if (summary.reason) {
    const bool resumable = !searched && (summary.status == point_status::incomplete ||
                                         summary.status == point_status::not_run);
    sentences.push_back(
        fmt::format("{}: {}{}", name_of(summary.status), *summary.reason,
                    resumable ? "; the same command with --resume runs the rest" : ""));
  }
  for (const tenant_slowdown& each : report.interferences[index].tenants) {
    for (const point_summary* baseline :
         {each.baseline, each.lone_copy != each.baseline ? each.lone_copy : nullptr}) {
      if (baseline != nullptr && baseline != &summary &&
          (baseline->status == point_status::failed || baseline->status == point_status::refused)) {
        sentences.push_back(fmt::format(
            "{} {}, so it has no slowdown: {}", baseline_name(baseline->source->scenario),
            baseline->status == point_status::failed ? "failed" : "was refused",
            baseline->reason.value_or("")));
      }
    }
  }
  return sentences;
}

}  // namespace

std::string places_text(const analysis::design& design, const std::vector<std::size_t>& points) {
  constexpr std::size_t most_named = 3;
  if (points.size() == design.points.size()) {
    return "";
  }
  for (const dimension& each : design.varying) {
    const auto values = each.distinct(points);
    const auto sharing_them = std::ranges::count_if(design.points, [&](std::size_t index) {
      return std::ranges::count(values, each.values[index]) != 0;
    });
    if (values.size() <= most_named && std::cmp_equal(sharing_them, points.size())) {
      return fmt::format("{} {}", each.name, joined(values, " and "));
    }
  }
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min(points.size(), most_named); ++i) {
    labels.push_back(design.label(points[i]));
  }
  if (points.size() > most_named) {
    labels.push_back(fmt::format("and {} more", points.size() - most_named));
  }
  return joined(labels, "; ");
}

std::string at_place(const std::string& where, const std::string& sentence) {
  return where.empty() ? sentence : fmt::format("[{}] {}", where, sentence);
}

std::vector<std::string> conclusions_of(const analysis::report& report) {
  std::vector<std::string> sentences;
  if (report.design.points.empty()) {
    return sentences;
  }
  conclude_comparisons(sentences, report);
  conclude_scaling(sentences, report);
  conclude_best(sentences, report);
  return sentences;
}

std::vector<std::string> remarks_on(const analysis::report& report) {
  std::vector<std::string> texts;
  const bool searched =
      std::ranges::count(report.source->points, point_role::candidate, &point::role) != 0;
  std::map<std::string, std::vector<std::size_t>> places;
  const auto add = [&](const std::string& text, std::size_t index) {
    if (places[text].empty()) {
      texts.push_back(text);
    }
    places[text].push_back(index);
  };
  for (const std::size_t index : report.design.points) {
    for (const std::string& sentence : why_figures_are_missing(report, index, searched)) {
      add(sentence, index);
    }
    for (const auto& caution : report.cautions[index]) {
      add(caution, index);
    }
  }
  if (report.source->paired) {
    for (const std::size_t index : unmatched_points(*report.source)) {
      add("The other file has no point with these settings.", index);
    }
  }
  for (auto& text : texts) {
    text = at_place(places_text(report.design, places[text]), text);
  }
  for (const run_header& run : report.source->runs) {
    for (const std::string& note : later_release_notes(*report.source, run)) {
      texts.push_back(at_place(report.source->runs.size() > 1 ? run.source : "", note));
    }
  }
  return texts;
}

}  // namespace cotenant::analysis
