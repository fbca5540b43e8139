#include "analysis/profiles/kernel_scaling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace cotenant::analysis {
namespace {

using launch_shape = std::tuple<std::int64_t, int, int, int>;

launch_shape launch_shape_of(const activity& kernel) {
  return {kernel.size, kernel.block.threads, kernel.block.registers, kernel.block.shared_bytes};
}

/// The kernels of one shape in a query.
struct shape_total {
  double time_ns = 0;
  double launches = 0;
};

std::map<launch_shape, shape_total> totals_by_shape(const profiled_run& run) {
  std::map<launch_shape, shape_total> totals;
  for (const recorded_query& query : run.queries) {
    const double part = 1 / query.worth / static_cast<double>(run.queries.size());
    for (const activity& each : query.operations) {
      if (each.engine == engine::kernel) {
        shape_total& total = totals[launch_shape_of(each)];
        total.time_ns += part * static_cast<double>(each.end_ns - each.start_ns);
        total.launches += part;
      }
    }
  }
  return totals;
}

/// How much longer kernels take in one run than in another.
struct time_ratios {
  std::map<launch_shape, double> by_shape;
  double of_the_rest = 1;  ///< Libraries choose other kernels for fewer SMs.
};

time_ratios ratios_of(const profiled_run& slow_run, const profiled_run& fast_run) {
  constexpr double about_as_often = 0.2;
  const auto slow = totals_by_shape(slow_run);
  time_ratios ratios;
  double fast_rest_ns = 0;
  for (const auto& [shape, fast] : totals_by_shape(fast_run)) {
    const auto same = slow.find(shape);
    if (same != slow.end() &&
        std::abs((same->second.launches / fast.launches) - 1) < about_as_often) {
      ratios.by_shape[shape] = same->second.time_ns / std::max(fast.time_ns, 1.0);
    } else {
      fast_rest_ns += fast.time_ns;
    }
  }
  double slow_rest_ns = 0;
  for (const auto& [shape, total] : slow) {
    slow_rest_ns += ratios.by_shape.contains(shape) ? 0 : total.time_ns;
  }
  if (slow_rest_ns > 0 && fast_rest_ns > 0) {
    ratios.of_the_rest = slow_rest_ns / fast_rest_ns;
  }
  return ratios;
}

void scale_kernel(simulation::step& kernel, const time_ratios& ratios, double many, double few) {
  const auto own = ratios.by_shape.find(launch_shape_of(kernel.recorded));
  const bool is_the_same = own != ratios.by_shape.end();
  const double ratio = is_the_same ? own->second : ratios.of_the_rest;
  const auto blocks = static_cast<double>(kernel.blocks);
  const double filled = blocks / kernel.blocks_per_sm;
  const double by_waves = std::max(filled / few, 1.0) / std::max(filled / many, 1.0);
  const double by_sms = std::max(std::min(blocks, many) / few, 1.0);
  // A short kernel spends much of its time starting and ending.
  constexpr double short_ns = 10'000;
  const double working = 1 - (short_ns / std::max(kernel.run_ns, short_ns));
  if (by_sms > 1.1 * by_waves) {
    kernel.crowding = working * std::clamp((ratio - by_waves) / (by_sms - by_waves), 0.0, 1.0);
  }
  kernel.least_time = std::clamp(ratio / by_waves, 1 / by_waves, 1.0);
  if (!is_the_same) {
    kernel.least_time = std::lerp(1.0, kernel.least_time, working);
  }
}

}  // namespace

void add_scaling(std::vector<simulation::recipe>& recipes, const profiled_run& many,
                 const profiled_run& few) {
  const time_ratios ratios = ratios_of(few, many);
  for (simulation::recipe& query : recipes) {
    for (simulation::step& each : query.steps) {
      if (each.recorded.engine == engine::kernel) {
        scale_kernel(each, ratios, many.given.sms, few.given.sms);
      }
    }
  }
}

}  // namespace cotenant::analysis
