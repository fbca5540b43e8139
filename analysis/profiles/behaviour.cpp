#include "analysis/profiles/behaviour.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "analysis/lists.hpp"
#include "analysis/profiles/fitting.hpp"
#include "analysis/profiles/kernel_scaling.hpp"
#include "analysis/profiles/recipes.hpp"
#include "model/support/error.hpp"

namespace cotenant::analysis {
namespace {

using simulation::recipe;
using simulation::step;

/// The observer slows the host's calls far more than the kernels, so its cost is taken from the
/// host's times.
std::vector<recipe> fitted(std::vector<recipe> recipes, int sms, double target_ns) {
  constexpr double least_host_share = 0.3;
  return scaled(recipes,
                solve(least_host_share, 1.001, target_ns,
                      [&](double host) { return mean_time_ns(scaled(recipes, host, 1), sms); }),
                1);
}

/// The runs with one query in flight that show how the program does under this kind of grant.
std::map<int, const profiled_run*> runs_like(const profile& program, const grant& given) {
  std::map<int, const profiled_run*> like;
  const auto take = [&](auto holds) {
    for (const profiled_run& each : program.runs) {
      if (each.in_flight == 1 && holds(each.given)) {
        like.insert_or_assign(each.given.sms, &each);
      }
    }
  };
  take([&](const grant& each) {
    return each.limit == sm_limit::none && (!each.under_mps || given.under_mps);
  });
  if (given.limit == sm_limit::none) {
    require(!given.under_mps || !program.has_kernels || like.rbegin()->second->given.under_mps,
            "it has no run under MPS; its report says why");
  } else {
    take([&](const grant& each) { return each.limit == given.limit; });
    require(like.size() > 1 || (!program.has_kernels && program.device().is_nvidia()),
            given.limit == sm_limit::mask ? "it has no run under a mask; its report says why"
                                          : "it has no run with an MPS share; its report says why");
  }
  return like;
}

/// Between two runs, time is taken to be a fixed part, plus a part that the SMs divide.
double period_on(int sms, const std::map<int, const profiled_run*>& runs) {
  auto more = runs.lower_bound(sms);
  if (runs.size() == 1 || more->first == sms) {
    return more->second->period_ns();
  }
  more = more == runs.begin() ? std::next(more) : more;
  const auto fewer = std::prev(more);
  const double place =
      ((1.0 / sms) - (1.0 / more->first)) / ((1.0 / fewer->first) - (1.0 / more->first));
  const double low_ns = more->second->period_ns();
  const double high_ns = fewer->second->period_ns();
  return place > 1 && high_ns < low_ns ? high_ns : std::lerp(low_ns, high_ns, place);
}

const profiled_run& nearest(const auto& runs, const grant& given) {
  return *std::ranges::min(runs, {}, [&](const profiled_run* each) {
    return std::tuple{std::abs(std::log(static_cast<double>(each->given.sms) / given.sms)),
                      each->given.limit != given.limit, each->given.under_mps != given.under_mps};
  });
}

/// The recorded queries of the nearest run, on the SMs of the grant.
std::vector<recipe> recipes_for(const profile& program, const grant& given, double& worth) {
  const auto recorded =
      filtered(mapped(program.runs, [](const profiled_run& each) { return &each; }),
               [](const profiled_run* each) { return !each->queries.empty(); });
  const profiled_run& source = nearest(recorded, given);
  worth = source.queries.front().worth;
  std::vector<recipe> recipes = mapped(source.queries, [&](const recorded_query& each) {
    return recipe_of(each, source.given.sms,
                     program.device().sm_capacity.value_or(block_resources{}));
  });
  if (const profiled_run& fewest = *std::ranges::min(recorded, {}, &profiled_run::given);
      fewest.given.sms <= source.given.sms * 3 / 4) {
    add_scaling(recipes, source, fewest);
  }
  // The observer's cost is taken out where it arose.
  recipes = fitted(recipes, source.given.sms,
                   worth * source.latency.mean_ms().value_or(1e3 / source.qps) * 1e6);
  for (recipe& each : recipes) {
    for (step& one : each.steps) {
      // Libraries launch one block for each SM that they are given.
      if (one.waves == 1 && one.blocks > std::int64_t{given.sms} * one.blocks_per_sm &&
          one.blocks % source.given.sms == 0) {
        one.run_ns *= static_cast<double>(source.given.sms) / given.sms;
        one.blocks = one.blocks / source.given.sms * given.sms;
      }
    }
  }
  return recipes;
}

/// MPS lengthens the gap before each kernel. What remains is put down to the kernels if they take
/// most of the time, and otherwise to the host.
std::vector<recipe> refitted(std::vector<recipe> recipes, const grant& given, double target_ns) {
  constexpr double most_wider_ns = 500;
  const auto widened = [&](double more_ns) {
    std::vector<recipe> wider = recipes;
    for (recipe& each : wider) {
      for (step& one : each.steps) {
        one.gap_ns += more_ns;
      }
    }
    return wider;
  };
  if (given.under_mps) {
    recipes = widened(solve(1, most_wider_ns, target_ns, [&](double more_ns) {
      return mean_time_ns(widened(more_ns), given.sms);
    }));
  }
  const double base = mean_time_ns(recipes, given.sms);
  // A host that only just keeps up is hidden by slower kernels, but not by faster ones.
  const double change = target_ns < base ? -0.1 : 0.1;
  if (((mean_time_ns(scaled(recipes, 1, 1 + change), given.sms) / base) - 1) / change < 0.8) {
    return scaled(recipes, target_ns / base, 1);
  }
  return scaled(recipes, 1, kernel_factor_for(recipes, given.sms, target_ns, {0.8, 1.25}));
}

/// What makes a query take as long as it did in the run with pauses, in which the clock recovers.
double coldness_of(const profile& program) {
  constexpr double most = 10;
  if (!program.paused) {
    return 1;
  }
  const auto& [given, slowdown] = *program.paused;
  const behaviour warm = behaviour_alone(program, given);
  const double at_full_clock = 1 / clock_slowdown_at(program.activity);
  return solve(1, most, slowdown * warm.typical().alone_ns, [&](double host) {
    return mean_time_ns(scaled({warm.typical().steps}, host, at_full_clock), given.sms);
  });
}

}  // namespace

behaviour behaviour_alone(const profile& program, const grant& given) {
  const auto like = runs_like(program, given);
  const profiled_run& sample = nearest(like | std::views::values, given);
  behaviour made{.loads = {{.cores = sample.cores}},
                 .is_extrapolated = given.sms < like.begin()->first};
  std::vector<recipe> recipes{{.closing_host_ns = 1}};
  if (program.has_kernels) {
    recipes = recipes_for(program, given, made.worth);
  }
  const double period = made.worth * period_on(given.sms, like);
  const double busy_share =
      std::min(sample.latency.mean_ms().value_or(HUGE_VAL) * 1e6 / sample.period_ns(), 1.0);
  made.mean_ns = period * busy_share;
  made.pause_ns = period - made.mean_ns;
  if (program.has_kernels) {
    recipes = refitted(recipes, given, made.mean_ns);
  }
  for (recipe& each : recipes) {
    const double alone_ns = time_alone_ns(each, {given.sms});
    made.recipes.push_back({std::move(each), std::max(alone_ns, 1.0)});
  }
  std::ranges::sort(made.recipes, {}, &behaviour::timed_recipe::alone_ns);

  constexpr int quantiles = 1000;
  made.lengths_ns = mapped(std::views::iota(0, quantiles), [&](int part) {
    return sample.latency.quantile_ms((part + 0.5) / quantiles).value_or(1);
  });
  const double scale = made.mean_ns * quantiles / sum_of(made.lengths_ns, std::identity{});
  std::ranges::for_each(made.lengths_ns, [&](double& each) { each *= scale; });
  const double squares =
      sum_of(made.lengths_ns, [&](double each) { return std::pow((each / made.mean_ns) - 1, 2); });
  made.mean_error =
      std::sqrt(squares / quantiles / std::max(static_cast<double>(sample.latency.count()), 1.0));
  return made;
}

simulation::card card_of(const profile& program) {
  const device_probe& probe = program.probe;
  const double apart = probe.h2d_gb_per_s.value_or(0) + probe.d2h_gb_per_s.value_or(0);
  return {.sms = program.device().units,
          .slice_ns = std::max(probe.timeslice_us.value_or(0), 100.0) * 1e3,
          .switch_ns = probe.switch_us.value_or(0) * 1e3,
          .duplex_speed =
              apart > 0 ? std::clamp(probe.duplex_gb_per_s.value_or(apart) / apart, 0.5, 1.0) : 1};
}

behaviour behaviour_of(const profile& program, const grant& given) {
  behaviour made = behaviour_alone(program, given);
  if (program.has_kernels) {
    add_memory_use(made, program, given);
    add_power_use(made, program, given);
    made.coldness = coldness_of(program);
  }
  add_concurrency(made, program);
  return made;
}

}  // namespace cotenant::analysis
