#include "analysis/verdicts/verdicts.hpp"

#include <cmath>
#include <iterator>
#include <optional>
#include <ranges>
#include <set>
#include <span>

#include <fmt/format.h>

#include "analysis/verdicts/overload.hpp"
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
}

void add_stalls(tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
                const model::settings& settings) {
  // Shorter stalls are everyday scheduling, unless a target says that they matter.
  constexpr double least_named_ms = 100;
  std::vector<double> carried_in_ms;
  for (const trial* each : keyed.trials) {
    for (const worker_result& worker : std::span{each->workers}.subspan(
             first, static_cast<std::size_t>(workloads::counting_workers(settings)))) {
      carried_in_ms.push_back(worker.carried_in_s * 1e3);
    }
  }
  if (settings.slo_p99) {
    stats.stalls = stalls_in(stats.latency, carried_in_ms, to_seconds(*settings.slo_p99) * 1e3);
  }
  stats.stalls_miss_target = stats.stalls.has_value();
  if (!stats.stalls) {
    stats.stalls = stalls_in(stats.latency, carried_in_ms, least_named_ms);
  }
}

/// A request that failed counts as over every target.
target_verdict judge_latency(tenant_summary& stats, const latency_histogram& latency,
                             nanoseconds target, const keyed_trials& keyed, std::size_t first) {
  const double target_ms = to_seconds(target) * 1e3;
  const auto errors = static_cast<double>(stats.error_count());
  const double queries = static_cast<double>(latency.count()) + errors;
  const double over =
      static_cast<double>(std::max(latency.above(target_ms).count, stats.unfinished)) + errors;
  stats.share_over_target = std::max(stats.share_over_target, over / std::max(queries, 1.0));
  const double strain = latency.quantile_ms(0.99).value_or(HUGE_VAL) / target_ms;
  if (stats.p99_is_lower_bound() || stats.starved || stats.stalls_miss_target ||
      latency.quantile_ms(0.99) > target_ms || (errors > 0 && over > 0.01 * queries)) {
    return {.met = false, .strain = strain};
  }

  // Queries on repeated arrivals add no evidence.
  const auto trials = static_cast<double>(keyed.trials.size());
  const double fresh = static_cast<double>(keyed.different_arrivals) / trials;
  const bool shown = shows_target(static_cast<std::uint64_t>(queries * fresh),
                                  static_cast<std::uint64_t>(std::ceil(over * fresh)));
  if (const auto needed =
          shown || queries == 0 ? std::nullopt : queries_to_show_target(over / queries)) {
    // A tenth more, since the number of queries is a matter of chance too.
    stats.window_to_show_target_s =
        std::max(stats.window_to_show_target_s.value_or(0),
                 (1.1 * *needed / (queries * fresh) * keyed.seconds_of(first) / trials) +
                     keyed.trials.front()->workers[first].delay_s);
  }
  return {.met = latency.count() >= fewest_for_p99 ? std::optional{true} : std::nullopt,
          .shown = shown,
          .strain = strain};
}

target_verdict judge_figure(const figure_spec& figure, double limit, const figure_subject& of) {
  const figure_value found = figure.with_interval(of);
  const bool higher = figure.higher_is_better(of.summary());
  const auto is_within = [&](double value) { return higher ? value >= limit : value <= limit; };
  const bool is_understated =
      found.is_lower_bound || (figure.unit == figure_unit::ms && of.summary().p99_is_lower_bound());
  const bool met =
      found.value && is_within(*found.value) && !is_understated && !of.summary().has_many_errors();
  // A figure that was not measured is as far from its limit as can be.
  const double ratio =
      std::max(found.value.value_or(higher ? 0 : HUGE_VAL), 1e-12) / std::max(limit, 1e-12);
  return {.met = met,
          .shown = met && found.ci95 && is_within(higher ? found.ci95->low : found.ci95->high),
          .strain = higher ? 1 / ratio : ratio,
          .figure = &figure,
          .value = found.value,
          .is_lower_bound = is_understated};
}

void judge_targets(tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
                   const model::settings& settings) {
  const token_record tokens = stats.tokens.value_or(token_record{});
  const auto add = [&](const char* name, const latency_histogram& latency,
                       std::optional<nanoseconds> target) {
    if (target) {
      stats.targets[name] = judge_latency(stats, latency, *target, keyed, first);
    }
  };
  add("slo-p99", stats.latency, settings.slo_p99);
  add("slo-first-token", tokens.first_token, settings.slo_first_token);
  add("slo-token-gap", tokens.gaps, settings.slo_token_gap);
}

void sum_up_targets(tenant_summary& stats) {
  const auto verdicts = stats.targets | std::views::values;
  const auto count = [&](bool met) {
    return std::ranges::count(verdicts, std::optional{met}, &target_verdict::met);
  };
  if (count(false) > 0) {
    stats.target_met = false;
    stats.window_to_show_target_s.reset();
  } else if (count(true) == std::ssize(stats.targets)) {
    stats.target_met = true;
  } else {
    stats.target_met.reset();
  }
  stats.target_shown = std::ranges::all_of(verdicts, &target_verdict::shown);
}

void add_max_rate(tenant_summary& stats, const keyed_trials& keyed) {
  sample_set rates{keyed.keys_are_arrivals};
  sample_set limits;
  bool confirmed = true;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    if (const auto& search = each->rate_search) {
      confirmed &= search->confirmed;
      const std::uint64_t key =
          search->serves_all_repeats ? each->compared_run.value_or(0) : keyed.keys[index];
      rates.add(key, search->rate);
      limits.add(key, search->limit);
    }
    ++index;
  }
  if (!confirmed && stats.target_met == true) {
    stats.target_met.reset();
    stats.target_shown = false;
    for (target_verdict& each : stats.targets | std::views::values) {
      each = {.strain = each.strain};
    }
  }
  if (stats.target_met != true) {
    return;
  }
  stats.rate_samples = rates;
  stats.max_rate = rates.mean();
  // Confirmed rates lie below the true limit, and the bisections' results around or above it.
  const auto below = interval_around(stats.max_rate, rates);
  const auto above = interval_around(limits.mean(), limits);
  if (below && above) {
    stats.max_rate_ci95 = interval{.low = below->low, .high = std::max(below->high, above->high)};
  }
}

}  // namespace

void judge_figures(point_summary& summary, const figure_subject& subject) {
  const model::settings settings = subject.settings();
  const bool has_report = subject.run != nullptr;
  if (!summary.measured() || (settings.slo.empty() && !settings.slo_tokens_per_s)) {
    return;
  }
  tenant_summary& stats = summary.tenants[subject.tenant.value_or(0)];
  if (settings.slo_tokens_per_s && !has_report) {
    stats.targets["slo-tokens-per-s"] =
        judge_figure(figure_named("tokens_per_s"), *settings.slo_tokens_per_s, subject);
  }
  for (const figure_target& target : settings.slo) {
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
  for (const figure_target& target : settings.slo) {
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
  } else if (const auto traits = workloads::traits_of(settings);
             !traits.unmodified || traits.overlaps_queries) {
    add_stalls(stats, keyed, first, settings);
  }
  if (settings.has_target()) {
    judge_targets(stats, keyed, first, settings);
    sum_up_targets(stats);
  }
  if (settings.rate.rule == rate_rule::most && measured.role != point_role::alone) {
    add_max_rate(stats, keyed);
  }
}

}  // namespace cotenant::analysis
