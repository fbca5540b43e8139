#include "analysis/watching/burst.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/lists.hpp"
#include "analysis/observation/delays.hpp"
#include "analysis/observation/waiting.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::int64_t edge_ns = 25'000'000;

/// CUPTI gives false times to a graph that is under way when a burst is stopped, and to what it
/// hands over from an earlier burst. Returns the time up to which nothing is missing.
std::int64_t drop_false_operations(burst& recorded) {
  std::int64_t whole_until_ns = recorded.stopped_ns - edge_ns;
  for (recorded_process& each : recorded.processes) {
    std::erase_if(each.operations, [&](const activity& operation) {
      return operation.start_ns < recorded.asked_ns || operation.end_ns < operation.start_ns ||
             operation.engine > engine::download;
    });
    std::erase_if(each.operations, [&](const activity& operation) {
      const bool is_cut =
          operation.variant == activity_variant::in_graph && operation.end_ns > recorded.stopped_ns;
      whole_until_ns = std::min(whole_until_ns, is_cut ? operation.start_ns : INT64_MAX);
      return is_cut;
    });
    std::ranges::sort(each.operations, {}, [](const activity& operation) {
      return std::pair{operation.issued_ns, operation.start_ns};
    });
    std::ranges::sort(each.waits, {}, &host_wait::from_ns);
  }
  return whole_until_ns;
}

/// Work from before the burst is not recorded. It is over once a process's first recorded call has
/// reached the device, or an earlier wait has ended.
std::int64_t opening_of(const burst& recorded) {
  const std::int64_t usual_ns = recorded.all_record_ns + edge_ns;
  std::int64_t opens_ns = usual_ns;
  for (const recorded_process& each : recorded.processes) {
    const activity first =
        each.operations.empty() ? activity{.issued_ns = INT64_MAX} : each.operations.front();
    if (first.issued_ns < usual_ns) {
      opens_ns = std::max(opens_ns, first.start_ns);
    }
    if (!each.waits.empty() && each.waits.front().from_ns < std::min(first.issued_ns, usual_ns)) {
      opens_ns = std::max(opens_ns, each.waits.front().to_ns);
    }
  }
  return opens_ns;
}

/// The share of the time in which a kernel was kept waiting though nothing that was recorded ran.
double unexplained_share(timeline whole) {
  // No launch and no switch between processes takes this long.
  constexpr std::int64_t least_stall_ns = 500'000;
  std::ranges::sort(whole.activities, {}, &activity::start_ns);
  std::int64_t done_ns = 0;
  std::int64_t stalled_ns = 0;
  for (const activity& each : whole.activities) {
    const std::int64_t stall_ns =
        std::min(each.start_ns, whole.length_ns) - std::max(done_ns, each.issued_ns);
    stalled_ns += each.is_kernel() && stall_ns > least_stall_ns ? stall_ns : 0;
    done_ns = std::max(done_ns, each.end_ns);
  }
  return static_cast<double>(stalled_ns) / static_cast<double>(whole.length_ns);
}

void shift(recorded_process& process, int worker, std::int64_t opens_ns) {
  for (activity& each : process.operations) {
    each.worker = worker;
    each.issued_ns -= opens_ns;
    each.start_ns -= opens_ns;
    each.end_ns -= opens_ns;
  }
  for (host_wait& each : process.waits) {
    each.worker = worker;
    each.from_ns -= opens_ns;
    each.to_ns -= opens_ns;
  }
}

/// Recording makes the launch of a graph take hundreds of microseconds instead of a few. So a graph
/// counts as issued when its call returns. Returns the time for which such calls left the process
/// without work on the device.
double discount_graph_launches(recorded_process& process, std::int64_t length_ns) {
  std::map<std::int64_t, std::int64_t> returns;
  for (const host_wait& each : process.waits) {
    returns.emplace(each.from_ns, each.to_ns);
  }
  std::map<std::int64_t, std::int64_t> issues;
  std::int64_t done_ns = 0;
  std::int64_t idle_ns = 0;
  for (activity& each : process.operations) {
    const auto call = returns.find(each.issued_ns);
    if (each.variant == activity_variant::in_graph && call != returns.end()) {
      const auto [issue, is_first] =
          issues.emplace(each.issued_ns, std::min(call->second, each.start_ns));
      const std::int64_t pause_ns =
          std::min(issue->second, length_ns) - std::max(each.issued_ns, done_ns);
      idle_ns += is_first ? std::max<std::int64_t>(pause_ns, 0) : 0;
      each.issued_ns = issue->second;
    }
    done_ns = std::max(done_ns, each.end_ns);
  }
  std::erase_if(process.waits,
                [&](const host_wait& each) { return issues.contains(each.from_ns); });
  std::ranges::stable_sort(process.operations, {}, &activity::issued_ns);
  return static_cast<double>(idle_ns);
}

/// No probe may run on a live device. But two processes' kernels are at least a switch apart.
nanoseconds switch_time_in(const recording& recorded, const recording_setup& setup) {
  constexpr std::size_t shortest_one_in = 10;
  constexpr std::int64_t longest_ns = 200'000;
  const std::vector<edge> edges = filtered(edges_on(0, recorded, setup), &edge::shows_holder);
  std::vector<std::int64_t> gaps;
  for (std::size_t next = 1; next < edges.size(); ++next) {
    if (edges[next].worker() != edges[next - 1].worker()) {
      gaps.push_back(edges[next].time_ns - edges[next - 1].time_ns);
    }
  }
  std::ranges::sort(gaps);
  return nanoseconds{gaps.empty() ? 0 : std::min(gaps[gaps.size() / shortest_one_in], longest_ns)};
}

/// Divides each kind's part of the waiting as the reader divides that kind among the neighbours.
std::vector<waiting_cause> blame_of(const waiting& lost, const tenant_observation& seen,
                                    const burst& recorded) {
  constexpr double least_share = 0.02;
  const double whole = sum_of(lost.weights, [](const auto& each) { return each.second; });
  std::vector<waiting_cause> causes;
  for (const observed_delay& delay : seen.delays) {
    const double of_kind = sum_of(seen.delays, [&](const observed_delay& each) {
      return each.kind == delay.kind ? each.time : 0;
    });
    const auto weight = lost.weights.find(delay.kind);
    const double share = weight != lost.weights.end() && lost.time_ns > 0 && whole > 0
                             ? weight->second / whole * (delay.time / of_kind)
                             : 0;
    if (share >= least_share) {
      causes.push_back({recorded.processes[delay.tenant].name, delay.kind, std::min(share, 1.0)});
    }
  }
  std::ranges::stable_sort(causes, std::greater{}, &waiting_cause::share);
  return causes;
}

}  // namespace

burst_reading read_burst(burst recorded) {
  constexpr double most_unseen_share = 0.3;
  constexpr double most_unexplained_share = 0.15;
  const std::int64_t closes_ns = drop_false_operations(recorded);
  const std::int64_t opens_ns = opening_of(recorded);
  const std::int64_t length_ns = closes_ns - opens_ns;
  burst_reading reading{.samples = std::vector<process_sample>(recorded.processes.size()),
                        .has_unseen_work = length_ns < 2 * edge_ns};
  if (reading.has_unseen_work || recorded.processes.empty()) {
    return reading;
  }

  recording whole{.operations = {.exact = true, .length_ns = length_ns}};
  recording_setup setup{.sharing =
                            recorded.under_mps ? sharing_mode::mps : sharing_mode::processes};
  std::vector<double> launching_ns;
  for (recorded_process& each : recorded.processes) {
    shift(each, static_cast<int>(setup.workers.size()), opens_ns);
    launching_ns.push_back(discount_graph_launches(each, length_ns));
    append(whole.operations.activities, each.operations);
    whole.workers.push_back({.complete_until_ns = length_ns});
    setup.workers.push_back({.tenant = setup.workers.size()});
  }
  setup.switch_time = recorded.under_mps ? nanoseconds{} : switch_time_in(whole, setup);
  std::vector<delay_account> accounts(setup.workers.size(), delay_account{length_ns});
  const std::vector<tenant_observation> seen = read_recording(whole, setup, accounts);

  const auto length = static_cast<double>(length_ns);
  double occupied = 0;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    const recorded_process& own = recorded.processes[index];
    const waiting lost = waiting_of(own.operations, own.waits, accounts[index]);
    // Without the slow launches a busy process would have done its work that much sooner. One that
    // is mostly idle would only have idled for longer.
    const double launching = launching_ns[index] / length;
    const double in_use = std::min(seen[index].pending + launching, 1.0);
    const double speed_up = 1 / std::max(1 - (launching * in_use), 0.1);
    reading.samples[index] = {.gpu_share = std::min(seen[index].busy * speed_up, 1.0),
                              .waiting_share = std::min(lost.time_ns / length * speed_up, 1.0),
                              .launches_per_s = seen[index].launches,
                              .kernels_per_s = seen[index].kernels,
                              .blame = blame_of(lost, seen[index], recorded)};
    occupied += in_use;
  }
  reading.has_unseen_work = recorded.device_busy > occupied + most_unseen_share ||
                            unexplained_share(std::move(whole.operations)) > most_unexplained_share;
  return reading;
}

}  // namespace cotenant::analysis
