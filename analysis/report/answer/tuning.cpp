#include <algorithm>
#include <climits>
#include <iterator>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/scenario/mps_limits.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// Why a candidate that is not shown to miss was not chosen.
std::string doubt_about(const point_summary& candidate) {
  if (candidate.is_over_a_target()) {
    return ", from too few queries to be sure that it misses";
  }
  const auto is_unproven = [](const tenant_summary& each) {
    return each.offered_qps > 0.0 && !each.keeps_up;
  };
  return std::ranges::any_of(candidate.tenants, is_unproven)
             ? ", and is not shown to keep up with the rate"
             : ", too near the target to be shown to meet it";
}

/// The sentences about one search.
struct search_story {
  const analysis::report& report;
  const tuning_outcome& outcome;
  const point_summary& chosen = report.points[outcome.recommended];
  search_points tried = search_points_of(*report.source, report.points, chosen.source->run);
  const point_summary& start = report.points[tried.start.value_or(outcome.recommended)];

  [[nodiscard]] std::string gain_sentence(const comparison& gain) const {
    if (workloads::identity_of(workloads::as_run(*report.points[gain.request.baseline].source)) ==
        workloads::identity_of(workloads::as_run(*report.points[gain.request.candidate].source))) {
      return tried.ranked.size() > 1 ? "The search found nothing better than the start."
                                     : "Nothing but the start was tried.";
    }
    if (!gain.ratio) {
      return "Measured afresh, one of the two did not keep up, so there is no ratio between the "
             "start and the tuned settings.";
    }
    const std::string measured = fmt::format(
        "Measured afresh, the tuned settings have {} times the start's {}",
        ratio_text(gain.ratio, gain.ratio_ci95),
        gain.metric->in_words() +
            (gain.metric->unit == figure_unit::ms ? " (averaged over each trial's own)" : ""));
    if (outcome.recommended == gain.request.baseline) {
      return measured + ", and are not shown to serve the aim better: keep the start.";
    }
    return measured + (gain.outcome == verdict::inconclusive
                           ? "; these trials cannot tell the two apart."
                           : ".");
  }

  [[nodiscard]] std::string way_text() const {
    if (outcome.goal == tuning_goal::fewest && chosen.scenario().tenants.size() == 1) {
      return counted(chosen.scenario().worker_count(), "replica") +
             (chosen.scenario().common.under_mps() ? " under MPS" : "");
    }
    const auto changes = changes_between(start.scenario(), chosen.scenario());
    return changes.empty() ? "the settings as given" : and_list(changes);
  }

  [[nodiscard]] std::string action() const {
    const auto met = meets_needs(chosen);
    if (met != true) {
      return met.has_value() ? "There is nothing to deploy." : "Do not deploy this yet.";
    }
    return fmt::format("Use {}.", way_text());
  }

  [[nodiscard]] std::string verdict_sentence() const {
    const bool has_target = std::ranges::any_of(chosen.scenario().tenants,
                                                &tenant_settings::has_target, &tenant::settings);
    const std::string way = way_text();
    const std::string target = targets_text(chosen.scenario());
    const auto met = meets_needs(chosen);
    if (met == false) {
      const char* const need = std::ranges::any_of(chosen.tenants, &tenant_summary::overloaded)
                                   ? "kept up with the rate"
                                   : "kept its errors within 1%";
      return fmt::format("Nothing {} on fresh trials, and the nearest was {}: {}.",
                         has_target ? "met " + target : need, way, figures_text(chosen));
    }
    if (!met) {
      return fmt::format("Nothing is confirmed. With {}, {}, but it is undecided whether {}.", way,
                         figures_text(chosen),
                         has_target ? target + " is met" : "that keeps up with the rate");
    }
    if (outcome.goal == tuning_goal::fewest) {
      return fmt::format("The fewest that were found to meet {} {} {}: on fresh trials {}.", target,
                         chosen.scenario().worker_count() == 1 ? "is" : "are", way,
                         figures_text(chosen, "that"));
    }
    return fmt::format("With {}, {}on fresh trials{} {}.", way,
                       has_target ? target + " is met " : "", has_target ? ":" : "",
                       figures_text(chosen));
  }

  /// A tenant of the recommended point by itself, with as many replicas: from fresh trials, or else
  /// from the search. Null if it was not measured so.
  [[nodiscard]] const point_summary* alone_with_its_replicas(std::size_t tenant) const {
    if (const point_summary* const fresh =
            report.interferences[outcome.recommended].tenants[tenant].baseline;
        fresh != nullptr && fresh->measured()) {
      return fresh;
    }
    const model::tenant& own = chosen.scenario().tenants[tenant];
    const auto found = std::ranges::find_if(tried.alone, [&](std::size_t index) {
      const model::tenant& each = report.points[index].scenario().tenants.front();
      return each.name == own.name && each.settings.procs == own.settings.procs &&
             report.points[index].measured();
    });
    return found != tried.alone.end() ? &report.points[*found] : nullptr;
  }

  [[nodiscard]] sentences reasons_for_missing() const {
    const rating rated = rating_of(chosen).value_or(rating{});
    const std::size_t neediest = neediest_tenant(rated);
    const auto& [name, settings] = chosen.scenario().tenants[neediest];
    const std::string whose = chosen.tenants.size() > 1 ? " of " + name : "";
    if (const auto service = start.total.service_ms;
        settings.slo_p99 && start.workers.size() == 1 &&
        service > to_seconds(*settings.slo_p99) * 1e3) {
      return {
          fmt::format("One worker alone takes {} ms over a query without any waiting, so more of "
                      "them cannot help.",
                      rounded_text(service))};
    }
    sentences reasons;
    if (const point_summary* const alone = alone_with_its_replicas(neediest)) {
      if (meets_needs(*alone) == false) {
        return {fmt::format("With {}, {} falls short even alone on the whole device: {}.",
                            counted(settings.procs, "replica"), name, figures_text(*alone))};
      }
      reasons.push_back(fmt::format(
          "Alone, {} had a p99 of {} ms{}.", name, rounded_text(alone->total.p99_ms()),
          rating_of(*alone).value_or(rating{}).meets() ? ", so the company is the cause" : ""));
    }
    const finding* const cause = main_finding(report.findings[outcome.recommended], neediest);
    if (cause != nullptr && cause->kind != finding_kind::rate_limited &&
        cause->kind != finding_kind::unexplained) {
      reasons.push_back(fmt::format("The main limit{} is {}.", whose, name_of(cause->kind)));
    } else if (const auto load = rated.tenants[neediest].utilisation; load && reasons.empty()) {
      reasons.push_back(fmt::format("At this rate the workers{} are {} loaded.", whose,
                                    load < 1.0 ? percent_text(load) : "fully"));
    }
    return reasons;
  }

  void add_what_is_left(sentences& to) const {
    std::vector<std::string> shares;
    for (const std::size_t tenant : beneficiaries_of(chosen.scenario())) {
      const std::string& name = chosen.scenario().tenants[tenant].name;
      const point_summary* const alone = alone_with_its_replicas(tenant);
      if (const auto own = chosen.tenants[tenant].speeds().estimate(),
          whole = alone != nullptr ? alone->total.speeds().estimate() : std::nullopt;
          own && whole && own->mean < 1.1 * whole->mean) {
        shares.push_back(fmt::format("{} about {}", name, percent_text(own->mean / whole->mean)));
      }
    }
    if (!shares.empty()) {
      to.push_back(fmt::format(
          "That leaves {} of the speed that it had alone, in one short window.", and_list(shares)));
    }
  }

  void add_one_fewer(sentences& to) const {
    const int workers = chosen.scenario().worker_count();
    // A winner that failed its fresh trials is better evidence than its short windows.
    std::vector<std::size_t> others = report.measured_points();
    std::ranges::copy(tried.ranked, std::back_inserter(others));
    const auto fewer = std::ranges::find_if(others, [&](std::size_t index) {
      return report.points[index].scenario().worker_count() == workers - 1 &&
             rating_of(report.points[index]);
    });
    if (fewer != others.end() && outcome.target_met == true) {
      const point_summary& other = report.points[*fewer];
      to.push_back(fmt::format("{}{}{}.", other.tenants.size() > 1 ? "With one fewer, " : "",
                               figures_text(other, "One fewer"),
                               meets_needs(other) != false ? doubt_about(other) : ""));
    }
  }

  void add_memory(sentences& to) const {
    const tenant_deployment& own =
        outcome.deployment[neediest_tenant(rating_of(chosen).value_or(rating{}))];
    if (!own.replicas_in_memory) {
      to.emplace_back(
          "Their device memory was not measured, so how many would fit in it is not known.");
      return;
    }
    const device_info* const device = chosen.machine->device_of(chosen.settings());
    const int clients =
        device != nullptr && chosen.settings().under_mps() ? most_mps_clients(*device) : INT_MAX;
    to.push_back(fmt::format("Each takes {}, so about {} would fit in memory{}.",
                             bytes_text(static_cast<double>(own.replica_bytes.value_or(0))),
                             fmt::group_digits(*own.replicas_in_memory),
                             clients < *own.replicas_in_memory
                                 ? fmt::format(", although MPS serves only {} on a device", clients)
                                 : ""));
  }
};

}  // namespace

decision tuning_decision(const analysis::report& report, const tuning_outcome& outcome) {
  const search_story story{report, outcome};
  const point_summary& chosen = story.chosen;
  const auto met = meets_needs(chosen);
  decision made{.result = {story.verdict_sentence()},
                .action = {story.action()},
                .points = {outcome.recommended}};
  if (outcome.gain) {
    made.gain.push_back(story.gain_sentence(*outcome.gain));
  }
  if (met == false) {
    made.why = story.reasons_for_missing();
  } else if (met == true) {
    story.add_what_is_left(made.cost);
  }
  if (outcome.goal == tuning_goal::fewest) {
    story.add_one_fewer(made.why);
    story.add_memory(made.cost);
  }
  if (const auto& search = report.source->runs[chosen.source->run].search; !search) {
    made.certainty.emplace_back(cut_short_sentence);
  } else if (!search->exhaustive) {
    made.certainty.emplace_back(
        "The search ran out of time, so a longer --budget may find better.");
  } else if (const skipped_step predicted{skip_reason::predicted_worse};
             std::ranges::count(search->skipped_steps, predicted) != 0) {
    made.certainty.push_back(text_of(predicted));
  }
  if (met == true && !workloads::any_workload(chosen.scenario(),
                                              &workloads::workload_traits::takes_command, false)) {
    made.next = exporting(report, export_target::shell);
  } else if (!met) {
    made.next = step_for(report, outcome.recommended);
  }
  if (made.next.command.empty()) {
    made.next = {met == false ? "Measure what came nearest again" : "Measure it again",
                 outcome.command};
  }
  return made;
}

sentences tuning_sentences(const analysis::report& report, const tuning_outcome& outcome) {
  const decision made = tuning_decision(report, outcome);
  sentences all;
  for (const sentences& part : {made.result, made.gain, made.why, made.cost, made.certainty}) {
    append(all, part);
  }
  return all;
}

}  // namespace cotenant::analysis
