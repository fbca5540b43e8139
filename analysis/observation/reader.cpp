#include "analysis/observation/reader.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "analysis/observation/delays.hpp"

namespace cotenant::analysis {

namespace {

constexpr std::size_t listed_kernels = 5;
constexpr std::size_t listed_streams = 64;

struct kernel_totals {
  double time_ns = 0;
  double filled_ns = 0;  ///< The same, weighted by the share of the units that they had blocks for.
  std::map<int, observed_kernel> by_name;
};

double& bytes_like(const activity& copy, copied_bytes& bytes) {
  const bool pageable = copy.variant == activity_variant::pageable;
  if (copy.engine == engine::upload) {
    return pageable ? bytes.pageable_up : bytes.pinned_up;
  }
  if (copy.engine == engine::download) {
    return pageable ? bytes.pageable_down : bytes.pinned_down;
  }
  return bytes.within_device;
}

std::vector<observed_kernel> longest_kernels(const kernel_totals& totals,
                                             const std::vector<std::string>& names) {
  std::vector<observed_kernel> all;
  for (const auto& [name, kernel] : totals.by_name) {
    if (name >= 0 && std::cmp_less(name, names.size()) && totals.time_ns > 0) {
      all.push_back({.name = names[static_cast<std::size_t>(name)],
                     .per_s = kernel.per_s,
                     .share = kernel.share / totals.time_ns});
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &observed_kernel::share);
  all.resize(std::min(all.size(), listed_kernels));
  return all;
}

std::vector<observed_stream> streams_of(const recording& recorded, std::size_t worker) {
  std::map<int, std::set<int>> queues;
  for (const activity& each : recorded.operations.activities) {
    if (std::cmp_equal(each.worker, worker) && each.is_kernel()) {
      queues[each.stream].insert(each.queue);
    }
  }
  const std::map<int, int>& priorities = recorded.workers[worker].priorities;
  std::vector<observed_stream> all;
  all.reserve(queues.size());
  for (const auto& [id, own] : queues) {
    all.push_back(
        {.id = id,
         .priority = priorities.contains(id) ? std::optional{priorities.at(id)} : std::nullopt,
         .queues = {own.begin(), own.end()}});
  }
  return all;
}

/// The calls of one worker that are counted, and the rate that each of them stands for.
struct counted_span {
  std::int64_t from_ns = 0;
  std::int64_t to_ns = 0;
  double each_per_s = 0;

  [[nodiscard]] double rate_of(std::int64_t issued_ns) const {
    return issued_ns >= from_ns && issued_ns < to_ns ? each_per_s : 0;
  }
};

/// Whole queries if there are any, so that the figures for one query are exact.
counted_span span_of(const recording& recorded, const recorded_queries& queries,
                     std::size_t worker) {
  const std::int64_t until_ns =
      std::min(recorded.workers[worker].complete_until_ns, recorded.operations.length_ns);
  if (queries.whole == 0 || queries.whole_to_ns > until_ns) {
    return {.to_ns = until_ns, .each_per_s = 1e9 / static_cast<double>(until_ns)};
  }
  return {.from_ns = queries.whole_from_ns,
          .to_ns = queries.whole_to_ns,
          .each_per_s = queries.count / static_cast<double>(queries.whole) * 1e9 /
                        static_cast<double>(recorded.operations.length_ns)};
}

void count_calls(const recording& recorded, const recording_setup& setup,
                 std::vector<tenant_observation>& tenants) {
  std::vector<counted_span> spans;
  spans.reserve(setup.workers.size());
  for (const recorded_worker& worker : setup.workers) {
    spans.push_back(span_of(recorded, worker.queries, spans.size()));
  }
  for (const host_wait& wait : recorded.waits) {
    const auto index = static_cast<std::size_t>(wait.worker);
    tenants[setup.workers[index].tenant].waits +=
        wait.is_explicit ? spans[index].rate_of(wait.from_ns) : 0;
  }

  std::vector<kernel_totals> totals(tenants.size());
  std::set<std::pair<int, std::int64_t>> graph_launches;
  for (const activity& each : recorded.operations.activities) {
    const recorded_worker& worker = setup.workers[static_cast<std::size_t>(each.worker)];
    const double per_s = spans[static_cast<std::size_t>(each.worker)].rate_of(each.issued_ns);
    tenant_observation& tenant = tenants[worker.tenant];
    if (!each.is_kernel()) {
      bytes_like(each, tenant.copied) += static_cast<double>(each.size) * per_s;
      continue;
    }
    tenant.kernels += per_s;
    if (each.variant != activity_variant::in_graph ||
        graph_launches.emplace(each.worker, each.issued_ns).second) {
      tenant.launches += per_s;
    }
    const auto length_ns = static_cast<double>(each.end_ns - each.start_ns);
    kernel_totals& total = totals[worker.tenant];
    total.time_ns += length_ns;
    total.filled_ns += length_ns * std::min(static_cast<double>(each.size) / worker.units, 1.0);
    total.by_name[each.name].per_s += per_s;
    total.by_name[each.name].share += length_ns;
  }
  for (std::size_t index = 0; index < tenants.size(); ++index) {
    tenants[index].width =
        totals[index].time_ns > 0 ? totals[index].filled_ns / totals[index].time_ns : 0;
    tenants[index].top_kernels = longest_kernels(totals[index], recorded.operations.names);
  }
}

/// The share of the time in which a worker waits for the device. A program that polls or has a
/// callback makes no waiting call, so a pause with work outstanding counts too.
double awaited_share(const recording& recorded, int worker) {
  // Frameworks issue their next operation sooner than this.
  constexpr std::int64_t least_pause_ns = 100'000;
  const std::int64_t length_ns = complete_stretch_ns(recorded);
  const auto inside = [&](std::int64_t from_ns, std::int64_t to_ns) {
    return std::max<std::int64_t>(std::min(to_ns, length_ns) - std::max<std::int64_t>(from_ns, 0),
                                  0);
  };
  std::int64_t in_calls_ns = 0;
  for (const host_wait& wait : recorded.waits) {
    in_calls_ns += wait.worker == worker ? inside(wait.from_ns, wait.to_ns) : 0;
  }

  std::vector<std::pair<std::int64_t, std::int64_t>> issued_and_ended;
  for (const activity& each : recorded.operations.activities) {
    if (each.worker == worker) {
      issued_and_ended.emplace_back(each.issued_ns, each.end_ns);
    }
  }
  std::ranges::sort(issued_and_ended);
  std::int64_t in_pauses_ns = 0;
  std::int64_t done_ns = INT64_MIN;
  for (std::size_t next = 1; const auto& [issued_ns, end_ns] : issued_and_ended) {
    done_ns = std::max(done_ns, end_ns);
    const std::int64_t pause_end_ns =
        next < issued_and_ended.size() ? std::min(issued_and_ended[next].first, done_ns) : done_ns;
    in_pauses_ns +=
        pause_end_ns - issued_ns >= least_pause_ns ? inside(issued_ns, pause_end_ns) : 0;
    ++next;
  }
  return std::min(
      static_cast<double>(std::max(in_calls_ns, in_pauses_ns)) / static_cast<double>(length_ns),
      1.0);
}

}  // namespace

std::int64_t complete_stretch_ns(const recording& recorded) {
  return std::min(recorded.operations.length_ns,
                  std::ranges::min(recorded.workers, {}, &worker_recording::complete_until_ns)
                      .complete_until_ns);
}

std::vector<tenant_observation> read_recording(const recording& recorded,
                                               const recording_setup& setup,
                                               std::span<delay_account> accounts) {
  std::vector<tenant_observation> tenants(setup.workers.back().tenant + 1);
  if (complete_stretch_ns(recorded) <= 0) {
    std::ranges::fill(
        tenants,
        tenant_observation{
            .problem = "more operations were issued before the window than the observer keeps"});
    return tenants;
  }
  const double window_s = static_cast<double>(recorded.operations.length_ns) / 1e9;
  for (std::size_t index = 0; index < setup.workers.size(); ++index) {
    tenant_observation& tenant = tenants[setup.workers[index].tenant];
    if (setup.workers[index].counts_queries) {
      tenant.qps += setup.workers[index].queries.count / window_s;
    }
    tenant.awaited += awaited_share(recorded, static_cast<int>(index));
    tenant.unmasked_kernels +=
        static_cast<double>(recorded.workers[index].unmasked_kernels) / window_s;
    if (index == 0 || setup.workers[index - 1].tenant != setup.workers[index].tenant) {
      tenant.streams = streams_of(recorded, index);
      const std::size_t listed = std::min(tenant.streams.size(), listed_streams);
      tenant.unlisted_streams = static_cast<int>(tenant.streams.size() - listed);
      tenant.streams.resize(listed);
    }
  }
  count_calls(recorded, setup, tenants);
  add_times_and_delays(recorded, setup, tenants, accounts);
  return tenants;
}

timeline start_of(const recording& recorded, nanoseconds longest) {
  constexpr std::size_t most_operations = 16'000;
  timeline start = recorded.operations;
  std::vector<activity>& all = start.activities;
  std::ranges::sort(all, {}, &activity::start_ns);
  start.length_ns = std::clamp<std::int64_t>(
      all.size() > most_operations ? all[most_operations].start_ns : INT64_MAX, 0,
      std::clamp<std::int64_t>(complete_stretch_ns(recorded), 0, longest.count()));
  std::erase_if(all, [&](const activity& each) { return each.start_ns >= start.length_ns; });
  for (activity& each : all) {
    each.start_ns = std::max<std::int64_t>(each.start_ns, 0);
    each.end_ns = std::clamp(each.end_ns, each.start_ns, start.length_ns);
  }
  return start;
}

}  // namespace cotenant::analysis
