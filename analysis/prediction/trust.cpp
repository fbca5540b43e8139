#include "analysis/prediction/trust.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "analysis/lists.hpp"
#include "analysis/prediction/ranges.hpp"

namespace cotenant::analysis {
namespace {

/// One tenant's workers together.
struct tenant_totals {
  double service_ns = 0;  ///< The longest of its workers' means.
  double load = 0;        ///< Its rate over its capacity, in its fullest queue.
  std::vector<std::vector<served_query>> queues;  ///< Each in the order of arrival.
  int lanes = 0;                                  ///< Of each queue.
};

tenant_totals totals_of(std::size_t tenant, const simulated_window& outcome, const mix_plan& mix) {
  tenant_totals totals;
  std::vector<double> capacities;
  const ipc::contract* contract = nullptr;
  for (std::size_t index = 0; index < mix.workers.size(); ++index) {
    const worker_plan& plan = mix.workers[index];
    if (plan.tenant != tenant) {
      continue;
    }
    const simulated_window::worker& own = outcome.workers[index];
    const double service_ns =
        own.service_ns.value_or(own.result.starved ? 1e15 : plan.behaviour->mean_ns);
    contract = &plan.contract;
    totals.service_ns = std::max(totals.service_ns, service_ns);
    capacities.push_back(1e9 * plan.setup.lanes / (service_ns + plan.behaviour->pause_ns));
    if (totals.queues.empty() || contract->dispatch != dispatch_mode::shared) {
      totals.queues.emplace_back();
      totals.lanes = 0;
    }
    append(totals.queues.back(), own.served);
    totals.lanes += plan.setup.lanes;
  }
  if (contract != nullptr) {
    const double capacity = contract->dispatch == dispatch_mode::shared
                                ? sum_of(capacities, std::identity{})
                                : contract->procs * std::ranges::min(capacities);
    totals.load = contract->rate.value_or(0) / capacity;
  }
  for (std::vector<served_query>& queue : totals.queues) {
    std::ranges::sort(queue, {}, &served_query::arrival_ns);
  }
  return totals;
}

contact contact_of(const worker_plan& own) {
  if (own.behaviour->recipes.front().steps.steps.empty()) {
    return contact::cpus;
  }
  return own.setup.shares_context ? contact::side_by_side : contact::time_slices;
}

bool has_several_streams(const behaviour& program) {
  const auto kernels = filtered(program.typical().steps.steps, [](const simulation::step& each) {
    return each.recorded.is_kernel();
  });
  return set_of(kernels, [](const simulation::step& each) { return each.recorded.stream; }).size() >
         1;
}

/// What makes this worker hard to predict beside the others on its GPU.
std::optional<extrapolation> doubt_about_company(const worker_plan& own, const mix_plan& mix) {
  std::vector<const behaviour*> company;
  for (const worker_plan& each : mix.workers) {
    if (each.setup.device == own.setup.device && contact_of(each) != contact::cpus) {
      company.push_back(each.behaviour);
    }
  }
  if (company.size() < 2 || contact_of(own) == contact::cpus) {
    return std::nullopt;
  }
  if (!own.setup.shares_context && has_several_streams(*own.behaviour)) {
    return extrapolation::several_streams;
  }
  if (own.setup.shares_context && std::ranges::any_of(company, &behaviour::lacks_antagonist)) {
    return extrapolation::no_antagonist;
  }
  return std::nullopt;
}

circumstances circumstances_of(const worker_plan& own, const tenant_totals& totals,
                               const mix_plan& mix) {
  const behaviour& program = *own.behaviour;
  const behaviour::timed_recipe& typical = program.typical();
  const double device_ns = sum_of(
      typical.steps.steps, [](const simulation::step& each) { return each.gap_ns + each.run_ns; });
  circumstances found{.contact = contact_of(own),
                      .slowdown = program.loads.size() > 1 && mix.workers.size() == 1
                                      ? 1
                                      : totals.service_ns / program.mean_ns,
                      .host_share = std::max(1 - (device_ns / typical.alone_ns), 0.0),
                      .mean_error = program.mean_error};
  const double threads = sum_of(
      mix.workers, [](const worker_plan& each) { return each.behaviour->loads.front().cores; });
  // Requests that use no kernels, and do not slow each other, need no model of batching.
  const bool only_has_slots = found.contact == contact::cpus && program.loads.back().pace < 1.15;
  const bool overlaps = program.loads.size() > 1 && (own.contract.rate || own.clients > 1);
  if (program.is_extrapolated) {
    found.beyond_profile = extrapolation::fewer_sms;
  } else if (overlaps && !only_has_slots) {
    found.beyond_profile = extrapolation::overlapping_requests;
  } else if (found.contact != contact::cpus && threads > mix.cpus) {
    found.beyond_profile = extrapolation::crowded_cpus;
  } else {
    found.beyond_profile = doubt_about_company(own, mix);
  }
  return found;
}

/// The p99 of the same queries if each took `pace` times as long. 1 without queries.
double p99_ns_at(const tenant_totals& totals, double pause_ns, double pace) {
  std::vector<double> latencies;
  for (const std::vector<served_query>& queue : totals.queues) {
    std::priority_queue free_from{std::greater{},
                                  std::vector(static_cast<std::size_t>(totals.lanes), -HUGE_VAL)};
    for (const served_query& each : queue) {
      const double ends_ns = std::max(free_from.top(), each.arrival_ns) + (pace * each.service_ns);
      free_from.pop();
      free_from.push(ends_ns + (pace * pause_ns));
      latencies.push_back(ends_ns - each.arrival_ns);
    }
  }
  if (latencies.empty()) {
    return 1;
  }
  const auto p99 = latencies.begin() + (std::ssize(latencies) * 99 / 100);
  std::ranges::nth_element(latencies, p99);
  return std::max(*p99, 1.0);
}

tenant_prediction at_a_rate(const worker_plan& own, const tenant_totals& totals, double seconds,
                            pace_range range, double tail) {
  const auto p99_at = [&](double pace) { return p99_ns_at(totals, own.behaviour->pause_ns, pace); };
  const auto served_at = [&](double pace) { return 1 / std::max(totals.load * pace, 1.0); };
  // Another window has other arrivals, whose number varies by its square root.
  const bool is_random = own.contract.arrival == arrival_kind::poisson && !own.contract.trace;
  const double arrivals = std::max(own.contract.rate.value_or(0) * seconds, 1.0);
  const double luck = is_random ? 1 + (2.8 / std::sqrt(arrivals)) : 1.01;
  const double usual_ns = p99_at(1);
  tenant_prediction made{
      .qps = {served_at(range.slow) / served_at(1) / luck,
              served_at(range.fast) / served_at(1) * luck},
      .latency = {p99_at(range.fast) / usual_ns / tail, p99_at(range.slow) / usual_ns * tail}};
  if (totals.load * range.slow < 1) {
    made.keeps_up = true;
    return made;
  }
  made.latency.high.reset();
  if (totals.load * range.fast > 1) {
    made.keeps_up = false;
  }
  return made;
}

}  // namespace

std::vector<tenant_prediction> trust_in(const simulated_window& outcome, const mix_plan& mix) {
  std::vector<tenant_prediction> all;
  for (const worker_plan& own : mix.workers) {
    if (own.contract.rank != 0) {
      continue;
    }
    const tenant_totals totals = totals_of(own.tenant, outcome, mix);
    const circumstances tenant = circumstances_of(own, totals, mix);
    const pace_range range = pace_range_of(tenant);
    const double tail = tail_error(tenant);
    all.push_back(own.contract.rate > 0.0
                      ? at_a_rate(own, totals, to_seconds(outcome.length), range, tail)
                      : tenant_prediction{.qps = {1 / range.slow, 1 / range.fast},
                                          .latency = {range.fast / tail, range.slow * tail}});
    all.back().widened_for = tenant.beyond_profile;
  }
  return all;
}

}  // namespace cotenant::analysis
