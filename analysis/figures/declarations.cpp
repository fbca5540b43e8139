// The figures that any workload may have. docs/results.md says what each means.

#include <algorithm>
#include <iterator>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/observation/query_figures.hpp"
#include "analysis/statistics/scaling.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

using enum figure_unit;
constexpr better lower = better::lower;

/// A figure that a member of the summary holds, or that a function gives from it.
template <class Read>
figure_spec summarised(figure_traits traits, Read read) {
  return pooled(traits, [read](const figure_subject& of) {
    return of.point.measured() ? figure_value{std::invoke(read, of.summary())} : figure_value{};
  });
}

figure_spec quantile(figure_traits traits, double share,
                     latency_histogram token_record::* of_tokens = nullptr) {
  traits.unit = ms;
  traits.better = lower;
  traits.is_speed = true;
  return pooled(traits, [=](const figure_subject& of) -> figure_value {
    const tenant_summary& stats = of.summary();
    if (of_tokens != nullptr && !stats.tokens) {
      return {};
    }
    const latency_histogram& latency =
        of_tokens != nullptr ? (*stats.tokens).*of_tokens : stats.latency;
    // A wait in the queue comes before the first token, so it lengthens no gap.
    return {.value = latency.quantile_ms(share),
            .ci95 = of_tokens == nullptr && share == 0.99 ? stats.p99_ci95 : std::nullopt,
            .is_lower_bound =
                stats.p99_is_lower_bound() && share > 0.5 && of_tokens != &token_record::gaps};
  });
}

figure_spec slowdown(figure_traits traits, std::optional<double> tenant_slowdown::* value,
                     std::optional<interval> tenant_slowdown::* range) {
  traits.unit = ratio;
  traits.interval = traits.key;
  return derived(traits, [=](const figure_subject& of) {
    return figure_value{of.slowdown->*value, of.slowdown->*range,
                        value == &tenant_slowdown::p99 && of.summary().p99_is_lower_bound()};
  });
}

/// A figure of the observed window.
template <class Read>
figure_spec observed(figure_traits traits, Read read) {
  return derived(traits, [read](const figure_subject& of) {
    const auto inside = query_figures_of(of.point, of.tenant.value_or(0));
    return figure_value{inside ? std::invoke(read, *inside) : std::nullopt};
  });
}

/// An all-reduce's share of the memory limit: the speed at which its one device could read each
/// input and write each output once.
figure_value memory_limit_share(const figure_subject& of) {
  const auto algbw = figure_named("algbw_gb_per_s").read(of).value;
  const model::settings settings = of.settings();
  const device_info* const device = of.point.machine->device_of(settings);
  if (!algbw || device == nullptr || of.summary().qps_by_device.size() != 1) {
    return {};
  }
  const auto ceiling = of.run->probe_of(*device).memory_gb_per_s;
  return {ceiling ? std::optional{2 * settings.procs * *algbw / *ceiling} : std::nullopt};
}

std::vector<figure_spec> speeds() {
  return {
      averaged({.key = "qps",
                .heading = "total QPS",
                .interval = "qps",
                .is_speed = true,
                .noun = "QPS"},
               [](const figure_subject& of) { return of.summary().qps_samples; }),
      summarised({.key = "qps_per_worker",
                  .heading = "QPS a worker",
                  .is_speed = true,
                  .noun = "QPS a worker"},
                 &tenant_summary::qps_per_worker),
      summarised({.key = "offered_qps", .heading = "offered QPS"}, &tenant_summary::offered_qps),
      summarised({.key = "goodput_qps", .heading = "goodput", .is_speed = true, .noun = "goodput"},
                 &tenant_summary::goodput_qps),
      {{.key = "max_rate",
        .heading = "highest rate",
        .interval = "max_rate",
        .is_speed = true,
        .noun = "highest rate"},
       [](const figure_subject& of) {
         return figure_value{of.summary().max_rate, of.summary().max_rate_ci95};
       },
       [](const figure_subject& of) { return of.summary().rate_samples; }},
      averaged({.key = "score_per_copy",
                .heading = "of a copy",
                .better = better::as_score,
                .interval = "score",
                .is_speed = true,
                .noun = "score of a copy",
                .json_path = "score"},
               [](const figure_subject& of) {
                 return of.summary().score.value_or(score_summary{}).per_copy;
               }),
      averaged({.key = "score_total",
                .heading = "total",
                .better = better::as_score,
                .interval = "score_total",
                .is_speed = true,
                .noun = "total score",
                .short_key = "score"},
               [](const figure_subject& of) {
                 return of.summary().score.value_or(score_summary{}).totals;
               }),
      averaged({.key = "tokens_per_s",
                .heading = "tokens a second",
                .interval = "tokens_per_s",
                .is_speed = true,
                .noun = "tokens a second"},
               [](const figure_subject& of) { return of.summary().tokens_per_s; }),
  };
}

std::vector<figure_spec> latencies() {
  constexpr auto first = &token_record::first_token;
  constexpr auto gaps = &token_record::gaps;
  return {
      quantile({.key = "p50_ms",
                .heading = "p50 ms",
                .in_main_table = true,
                .noun = "p50 latency",
                .short_key = "p50",
                .json_path = "latency_ms.p50"},
               0.5),
      quantile({.key = "p99_ms",
                .heading = "p99 ms",
                .interval = "p99",
                .in_main_table = true,
                .noun = "p99 latency",
                .short_key = "p99",
                .json_path = "latency_ms.p99"},
               0.99),
      quantile({.key = "max_ms",
                .heading = "max ms",
                .in_main_table = true,
                .noun = "longest latency",
                .json_path = "latency_ms.max"},
               1),
      pooled({.key = "mean_ms",
              .heading = "mean ms",
              .unit = ms,
              .better = lower,
              .interval = "mean",
              .is_speed = true,
              .noun = "mean latency",
              .json_path = "latency_ms.mean"},
             [](const figure_subject& of) {
               const tenant_summary& stats = of.summary();
               return figure_value{stats.latency.mean_ms(), stats.mean_ci95,
                                   stats.p99_is_lower_bound()};
             }),
      quantile({.key = "first_token_p50_ms",
                .heading = "p50",
                .noun = "p50 to the first token",
                .json_path = "first_token_ms.p50"},
               0.5, first),
      quantile({.key = "first_token_p99_ms",
                .heading = "p99",
                .noun = "p99 to the first token",
                .short_key = "first-token",
                .json_path = "first_token_ms.p99"},
               0.99, first),
      quantile({.key = "token_gap_p50_ms",
                .heading = "p50",
                .noun = "p50 between tokens",
                .json_path = "token_gap_ms.p50"},
               0.5, gaps),
      quantile({.key = "token_gap_p99_ms",
                .heading = "p99",
                .noun = "p99 between tokens",
                .short_key = "token-gap",
                .json_path = "token_gap_ms.p99"},
               0.99, gaps),
  };
}

std::vector<figure_spec> costs() {
  return {
      summarised({.key = "gb_per_s",
                  .heading = "GB/s",
                  .is_speed = true,
                  .in_main_table = true,
                  .noun = "GB/s"},
                 &tenant_summary::gb_per_s),
      summarised({.key = "fairness", .heading = "fairness", .in_main_table = true},
                 &tenant_summary::fairness),
      summarised({.key = "cpu_cores_used", .heading = "CPUs", .better = lower, .noun = "CPU time"},
                 &tenant_summary::cpu_cores_used),
      summarised({.key = "device_memory_bytes",
                  .heading = "device memory",
                  .unit = count,
                  .better = lower,
                  .noun = "device memory"},
                 &tenant_summary::device_memory_bytes),
      summarised({.key = "utilisation", .heading = "load", .unit = share, .better = lower},
                 &tenant_summary::utilisation),
      summarised({.key = "errors", .heading = "errors", .unit = count, .better = lower},
                 [](const tenant_summary& stats) {
                   return stats.errors ? std::optional{stats.errors->total()} : std::nullopt;
                 }),
      pooled({.key = "joules_per_query",
              .heading = "joules a query",
              .better = lower,
              .noun = "energy of a query"},
             [](const figure_subject& of) { return figure_value{of.point.joules_per_query()}; }),
      summarised({.key = "idle_share",
                  .heading = "idle",
                  .unit = share,
                  .better = lower,
                  .noun = "idle share"},
                 [](const tenant_summary& stats) {
                   return stats.ranks ? stats.ranks->idle_share : std::nullopt;
                 }),
      summarised({.key = "ideal_idle_share",
                  .heading = "idle by the formula",
                  .unit = share,
                  .better = lower},
                 [](const tenant_summary& stats) {
                   return stats.ranks ? stats.ranks->ideal_idle_share : std::nullopt;
                 }),
      observed({.key = "gpu_busy",
                .heading = "GPU busy",
                .unit = share,
                .json_path = "observed.gpu_busy"},
               &query_figures::gpu_busy),
      observed({.key = "kernels_per_query",
                .heading = "kernels",
                .better = lower,
                .json_path = "observed.kernels_per_query"},
               [](const query_figures& inside) { return inside.per_query(inside.seen->kernels); }),
      derived({.key = "memory_limit_share",
               .heading = "of the memory limit",
               .unit = share,
               .is_speed = true},
              memory_limit_share),
  };
}

std::vector<figure_spec> ratios() {
  using own = tenant_slowdown;
  return {
      slowdown({.key = "qps_slowdown", .heading = "slowdown", .better = lower}, &own::qps,
               &own::qps_ci95),
      slowdown({.key = "p99_slowdown", .heading = "slowdown", .better = lower}, &own::p99,
               &own::p99_ci95),
      slowdown({.key = "score_slowdown", .heading = "slowdown", .better = lower}, &own::score,
               &own::score_ci95),
      slowdown({.key = "run_slowdown", .heading = "slowdown", .better = lower}, &own::run_time,
               &own::run_time_ci95),
      slowdown({.key = "speedup_over_unsplit", .heading = "speed over unsplit"}, &own::over_unsplit,
               &own::over_unsplit_ci95),
      derived({.key = "speedup", .heading = "speed-up", .unit = ratio, .interval = "speedup"},
              [](const figure_subject& of) {
                return figure_value{of.step->speedup, of.step->speedup_ci95};
              }),
      derived({.key = "efficiency", .heading = "efficiency", .unit = share},
              [](const figure_subject& of) { return figure_value{of.step->efficiency}; }),
  };
}

}  // namespace

const std::vector<figure_spec>& figure_table() {
  static const std::vector<figure_spec> table = [] {
    std::vector<figure_spec> all;
    for (const auto kind : {speeds, latencies, costs, ratios}) {
      std::ranges::move(kind(), std::back_inserter(all));
    }
    for (const trial_figure& each : workloads::workload_figures()) {
      all.push_back(averaged(each));
    }
    return all;
  }();
  return table;
}

}  // namespace cotenant::analysis
