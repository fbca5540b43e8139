#include "analysis/verdicts/verdicts.hpp"

#include <cmath>
#include <iterator>
#include <optional>
#include <ranges>
#include <set>
#include <span>

#include <fmt/format.h>

#include "analysis/verdicts/overload.hpp"
#include "analysis/verdicts/percentiles.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {

namespace {

void add_load(tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
              const model::settings& settings) {
  std::vector<loaded_trial> trials;
  for (const trial* each : keyed.trials) {
    const auto workers = std::span{each->workers}.subspan(
        first, static_cast<std::size_t>(workloads::counting_workers(settings)));
    const double found = each->rate_search.value_or(rate_search_record{}).rate;
    trials.push_back({.workers = workers,
                      .course = each->course_of(static_cast<std::size_t>(workers.front().tenant)),
                      .window_s = each->seconds_of(workers.front()),
                      .rate = settings.fixed_rate().value_or(found)});
  }
  stats.offered_qps =
      static_cast<double>(stats.latency.count() + stats.error_count()) / keyed.seconds_of(first);
  if (settings.idle()) {
    return;
  }
  // The part of a trace that a window holds need not have its mean rate.
  for (loaded_trial& each : trials) {
    each.rate = settings.replay ? stats.offered_qps.value_or(0) : each.rate;
  }
  const auto pattern = workloads::query_of(settings).pattern.value_or(workloads::issue_pattern{});
  const bool overlaps = workloads::traits_of(settings).overlaps_queries;
  static_cast<load_judgement&>(stats) =
      judge_load(trials, settings, overlaps ? std::nullopt : std::optional{pattern.in_flight});
  if (stats.predicted) {
    stats.keeps_up = stats.predicted->keeps_up;
  }
}

/// The parts of the windows that went to queries from before them.
std::vector<double> carried_in_ms(const keyed_trials& keyed, std::size_t first,
                                  const model::settings& settings) {
  std::vector<double> all;
  for (const trial* each : keyed.trials) {
    for (const worker_result& worker : std::span{each->workers}.subspan(
             first, static_cast<std::size_t>(workloads::counting_workers(settings)))) {
      all.push_back(worker.carried_in_s * 1e3);
    }
  }
  return all;
}

/// A closed loop misses a target if, too much of the time, a new query would wait longer than that.
void add_stalls(tenant_summary& stats, const std::vector<double>& carried_in,
                const model::settings& settings) {
  // Shorter stalls are everyday scheduling, unless a target says that they matter.
  constexpr double least_named_ms = 100;
  stats.stalls = stalls_in(stats.latency, carried_in,
                           std::max(least_named_ms, 10 * stats.p99_ms().value_or(0)));
  for (const latency_target& target : settings.latency_targets()) {
    const auto stalls = stalls_in(stats.latency, carried_in, target.limit_ms());
    if (target_verdict& verdict = stats.targets[target.name];
        target.kind == latency_kind::whole && verdict.met != false && stalls &&
        stalls->share_blocked > target.tail() &&
        static_cast<double>(stalls->count) <=
            (2 * target.tail() * static_cast<double>(stats.latency.count())) + 1) {
      verdict = {.met = false, .strain = verdict.strain, .is_missed_by_stalls = true};
      stats.stalls = stalls;
    }
  }
}

/// The clustering of one kind of latency over all of a tenant's trials: the greatest of that within
/// them, that which their differences show, and that which their load implies.
double clustering_of(const tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
                     const model::settings& settings, latency_kind kind) {
  constexpr double tail = 0.05;
  const latency_histogram* const all = stats.latencies(kind);
  // Every replay has the same bursts, so they are no matter of chance.
  if (all == nullptr || all->count() == 0 || settings.replay) {
    return 1;
  }
  const double level = all->quantile_ms(1 - tail).value_or(0);
  const auto queries = static_cast<double>(all->count());
  const double share = static_cast<double>(all->count_above(level)) / queries;
  double within = 0;
  double between = 0;
  for (const trial* each : keyed.trials) {
    double own = 0;
    double surplus = 0;
    for (const worker_result& worker :
         std::span{each->workers}.subspan(first, static_cast<std::size_t>(settings.procs))) {
      if (const latency_histogram* const latency = worker.latencies(kind)) {
        own += static_cast<double>(latency->count());
        surplus += static_cast<double>(latency->count_above(level));
      }
    }
    const double measured = each->course_of(static_cast<std::size_t>(each->workers[first].tenant))
                                .clustering.at(static_cast<std::size_t>(kind));
    within += measured * own / queries;
    between +=
        std::pow(surplus - (share * own), 2) / (queries * std::max(share * (1 - share), tail / 2));
  }
  // The clustering is the greatest of three estimates: from the slow queries' spread within each
  // window, from their spread between the trials, and from queueing theory at this load.
  // A run that was lucky has seen fewer clusters, and smaller ones, than are usual.
  const double expected =
      stats.queue_clustering * queries / std::max(static_cast<double>(stats.latency.count()), 1.0);
  constexpr double understatement = 1.25;
  return 1 + (understatement * (std::max({within, between, expected, 1.0}) - 1));
}

latency_sample sample_of(const tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
                         const model::settings& settings, latency_kind kind) {
  static const latency_histogram none;
  const latency_histogram* const latency = stats.latencies(kind);
  return {.answered = latency != nullptr ? *latency : none,
          .failed = static_cast<double>(stats.error_count()),
          .clustering = clustering_of(stats, keyed, first, settings, kind),
          // Queries on repeated arrivals add no evidence.
          .weight = static_cast<double>(keyed.different_arrivals) /
                    static_cast<double>(keyed.trials.size()),
          .predicted =
              stats.predicted ? std::optional{factors_of(stats.predicted->latency)} : std::nullopt};
}

target_verdict judge_latency(const tenant_summary& stats, const latency_sample& sample,
                             const latency_target& target, bool is_paced) {
  if (target.kind == latency_kind::token_gap && stats.buffered_token_ms) {
    const double strain = *stats.buffered_token_ms / target.limit_ms();
    return {.met = strain > 1 ? std::optional{false} : std::nullopt, .strain = strain};
  }
  const auto verdict_with = [&](double factor) -> std::optional<bool> {
    latency_sample more = sample;
    more.weight *= factor;
    const interval bounds = more.bounds(target.tail(), error_of_a_look);
    // The clustering is that of slow answers, and excuses no errors.
    more.clustering = 1;
    if (stats.overloaded() || stats.starved || bounds.low > target.limit_ms() ||
        (stats.has_many_errors() && std::isinf(more.bounds(0.01, error_of_a_look).low))) {
      return false;
    }
    return bounds.high <= target.limit_ms() && !stats.p99_is_lower_bound() ? std::optional{true}
                                                                           : std::nullopt;
  };
  target_verdict verdict{
      .met = verdict_with(1),
      .strain =
          sample.answered.quantile_ms(1 - target.tail()).value_or(HUGE_VAL) / target.limit_ms()};
  verdict.strain_bound = sample.bounds(target.tail(), error_of_a_look).high / target.limit_ms();
  if (!verdict.met) {
    verdict.evidence_needed =
        factor_to_decide([&](double factor) { return verdict_with(factor).has_value(); });
  }
  // A queue that may be growing has no percentile to meet a target with.
  if (is_paced && !stats.keeps_up && verdict.met != false) {
    verdict.met.reset();
    verdict.evidence_needed = std::max(verdict.evidence_needed, stats.load_evidence_needed);
  }
  return verdict;
}

target_verdict judge_figure(const figure_spec& figure, double limit, const figure_subject& of) {
  const figure_value found = figure.with_interval(of);
  const bool higher = figure.higher_is_better(of.summary());
  const auto is_within = [&](double value) { return higher ? value >= limit : value <= limit; };
  const bool is_understated =
      found.is_lower_bound || (figure.unit == figure_unit::ms && of.summary().p99_is_lower_bound());
  // Each end of its interval says the same, or else it is undecided.
  std::optional<bool> met =
      found.value && is_within(*found.value) && !is_understated && !of.summary().has_many_errors();
  const bool is_unsure = found.ci95 ? is_within(found.ci95->low) != is_within(found.ci95->high)
                                    : met == true && of.point.independent_trials < 2;
  if (is_unsure && !is_understated && !of.summary().has_many_errors()) {
    met.reset();
  }
  // A figure that was not measured is as far from its limit as can be.
  const double ratio =
      std::max(found.value.value_or(higher ? 0 : HUGE_VAL), 1e-12) / std::max(limit, 1e-12);
  return {.met = met,
          .strain = higher ? 1 / ratio : ratio,
          .figure = &figure,
          .value = found.value,
          .is_lower_bound = is_understated};
}

void sum_up_targets(tenant_summary& stats) {
  // No more measuring would show how the server does with the load that was sent.
  for (target_verdict& each : stats.targets | std::views::values) {
    if (stats.tokens && stats.tokens->is_of_another_load() && each.met != false) {
      each.met.reset();
      each.evidence_needed = 1;
    }
  }
  const auto verdicts = stats.targets | std::views::values;
  const auto count = [&](bool met) {
    return std::ranges::count(verdicts, std::optional{met}, &target_verdict::met);
  };
  stats.target_met.reset();
  if (count(false) > 0 || count(true) == std::ssize(stats.targets)) {
    stats.target_met = count(false) == 0;
  }
}

/// The share of the answers that is within every limit for a latency.
std::optional<double> good_share(const tenant_summary& stats, const model::settings& settings) {
  const auto answers = static_cast<double>(stats.latency.count());
  if (answers == 0 || !settings.has_latency_target() ||
      (stats.buffered_token_ms && settings.limit_for(latency_kind::token_gap))) {
    return std::nullopt;
  }
  if (settings.limit_for(latency_kind::first_token) ||
      settings.limit_for(latency_kind::token_gap)) {
    const token_record tokens = stats.tokens.value_or(token_record{});
    return tokens.good_answers && tokens.answers > 0
               ? std::optional{static_cast<double>(*tokens.good_answers) /
                               static_cast<double>(tokens.answers)}
               : std::nullopt;
  }
  const nanoseconds limit = settings.limit_for(latency_kind::whole).value_or(nanoseconds{});
  const std::uint64_t slow =
      std::max(stats.latency.count_above(to_seconds(limit) * 1e3), stats.unfinished);
  return 1 - (static_cast<double>(slow) / answers);
}

/// Each search has confirmed its own rate, or none has a result.
void add_max_rate(tenant_summary& stats, const keyed_trials& keyed) {
  sample_set rates{keyed.keys_are_arrivals};
  interval range{.low = HUGE_VAL, .high = 0};
  bool confirmed = true;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    if (const auto& search = each->rate_search) {
      confirmed &= search->confirmed;
      rates.add(search->serves_all_repeats ? each->compared_run.value_or(0) : keyed.keys[index],
                search->rate);
      range.widen_to(search->rate);
      range.widen_to(search->limit);
    }
    ++index;
  }
  for (target_verdict& each : stats.targets | std::views::values) {
    if (each.met != false && (confirmed || each.met == true)) {
      each.met = confirmed ? std::optional{true} : std::nullopt;
    }
  }
  sum_up_targets(stats);
  if (stats.target_met == true) {
    stats.keeps_up = true;
    stats.rate_samples = rates;
    stats.max_rate = rates.mean();
    stats.max_rate_ci95 = range.high > range.low ? std::optional{range} : std::nullopt;
  }
}

}  // namespace

void judge_figures(point_summary& summary, const figure_subject& subject) {
  const model::settings settings = subject.settings();
  const bool has_report = subject.run != nullptr;
  if (!summary.measured() || (settings.figure_targets().empty() && !settings.slo_tokens_per_s)) {
    return;
  }
  tenant_summary& stats = summary.tenants[subject.tenant.value_or(0)];
  if (settings.slo_tokens_per_s && !has_report) {
    stats.targets["slo-tokens-per-s"] =
        judge_figure(figure_named("tokens_per_s"), *settings.slo_tokens_per_s, subject);
  }
  for (const figure_target& target : settings.figure_targets()) {
    const figure_spec* const figure = find_figure(target.figure);
    if (figure == nullptr) {
      stats.targets[target.figure] = {};  // of a later release
    } else if (figure->is_derived() == has_report) {
      stats.targets[std::string{figure->key}] =
          judge_figure(*figure, figure->parse(target.limit), subject);
    }
  }
  sum_up_targets(stats);
  if (summary.tenants.size() == 1) {
    summary.total = stats;
  }
}

void check_figure_targets(const tenant_settings& settings) {
  std::set<const figure_spec*> seen;
  for (const figure_target& target : settings.figure_targets()) {
    try {
      const figure_spec& figure = figure_named(target.figure);
      require(seen.insert(&figure).second, fmt::format("{} has two targets; give one", figure.key));
      try {
        static_cast<void>(figure.parse(target.limit));
      } catch (const input_error& cause) {
        throw input_error(
            fmt::format("{} for {} {}", in_quotes(target.limit), figure.key, cause.what()));
      }
    } catch (const input_error& error) {
      throw input_error(fmt::format("slo: {}", error.what()));
    }
  }
}

void judge(tenant_summary& stats, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings) {
  if (settings.paced()) {
    add_load(stats, keyed, first, settings);
  }
  for (const latency_target& target : settings.latency_targets()) {
    stats.targets[target.name] = judge_latency(
        stats, sample_of(stats, keyed, first, settings, target.kind), target, settings.paced());
  }
  if (const auto traits = workloads::traits_of(settings);
      !settings.paced() && (!traits.unmodified || traits.overlaps_queries)) {
    add_stalls(stats, carried_in_ms(keyed, first, settings), settings);
  }
  if (settings.has_latency_target()) {
    sum_up_targets(stats);
  }
  if (const auto share = good_share(stats, settings)) {
    stats.goodput_qps = *share * stats.mean_qps();
  }
  if (const auto p99 = stats.p99_ms(); stats.predicted && p99 && settings.paced()) {
    const interval range =
        sample_of(stats, keyed, first, settings, latency_kind::whole).bounds(0.01, error_of_a_look);
    stats.p99_ci95 = range;
    stats.p99_samples.set_range({range.low / *p99, range.high / *p99});
  }
  // Only a trial that was watched says how its queries depend on each other.
  if (std::ranges::all_of(
          keyed.trials,
          [](const trial* each) { return each->course_of(0).clustering.front() > 0; }) &&
      (settings.paced() || settings.has_latency_target())) {
    const interval range =
        sample_of(stats, keyed, first, settings, latency_kind::whole).bounds(0.01, error_of_a_look);
    const bool is_bounded = std::isfinite(range.high) && (!settings.paced() || stats.keeps_up);
    stats.p99_ci95 = is_bounded ? std::optional{range} : std::nullopt;
  }
  if (settings.rate.rule == rate_rule::most && measured.role != point_role::alone) {
    add_max_rate(stats, keyed);
  }
}

void check_searchable_targets(const tenant_settings& settings) {
  check_figure_targets(settings);
  for (const figure_target& target : settings.figure_targets()) {
    require(
        figure_named(target.figure).samples != nullptr,
        fmt::format("slo: {} takes more than a candidate's own trials, so a search cannot go by it",
                    target.figure));
  }
}

}  // namespace cotenant::analysis
