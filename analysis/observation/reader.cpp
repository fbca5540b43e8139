#include "analysis/observation/reader.hpp"

#include <algorithm>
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
  all.resize(std::min(all.size(), listed_streams));
  return all;
}

/// Counts each worker's operations over its own complete stretch, which may be longer than the
/// common one.
void count_operations(const recording& recorded, const recording_setup& setup,
                      std::vector<tenant_observation>& tenants) {
  std::vector<kernel_totals> totals(tenants.size());
  std::set<std::pair<int, std::int64_t>> graph_launches;
  for (const activity& each : recorded.operations.activities) {
    const auto index = static_cast<std::size_t>(each.worker);
    const std::int64_t until_ns =
        std::min(recorded.workers[index].complete_until_ns, recorded.operations.length_ns);
    const std::int64_t length_ns = each.end_ns - each.start_ns;
    const std::int64_t inside_ns =
        std::min(each.end_ns, until_ns) - std::max<std::int64_t>(each.start_ns, 0);
    if (inside_ns < 0) {
      continue;
    }
    // Like queries, operations across an edge of the window count pro rata.
    const double per_s =
        (length_ns > 0 ? static_cast<double>(inside_ns) / static_cast<double>(length_ns) : 1) *
        1e9 / static_cast<double>(until_ns);
    const recorded_worker& worker = setup.workers[index];
    tenant_observation& tenant = tenants[worker.tenant];
    if (!each.is_kernel()) {
      bytes_like(each, tenant.copied) += static_cast<double>(each.size) * per_s;
      continue;
    }
    tenant.kernels += per_s;
    if (each.issued_ns >= 0 && (each.variant != activity_variant::in_graph ||
                                graph_launches.emplace(each.worker, each.issued_ns).second)) {
      tenant.launches += per_s;
    }
    kernel_totals& total = totals[worker.tenant];
    total.time_ns += static_cast<double>(inside_ns);
    total.filled_ns += static_cast<double>(inside_ns) *
                       std::min(static_cast<double>(each.size) / worker.units, 1.0);
    total.by_name[each.name].per_s += per_s;
    total.by_name[each.name].share += static_cast<double>(inside_ns);
  }
  for (std::size_t index = 0; index < tenants.size(); ++index) {
    tenants[index].width =
        totals[index].time_ns > 0 ? totals[index].filled_ns / totals[index].time_ns : 0;
    tenants[index].top_kernels = longest_kernels(totals[index], recorded.operations.names);
  }
}

}  // namespace

std::int64_t complete_stretch_ns(const recording& recorded) {
  return std::min(recorded.operations.length_ns,
                  std::ranges::min(recorded.workers, {}, &worker_recording::complete_until_ns)
                      .complete_until_ns);
}

std::vector<tenant_observation> read_recording(const recording& recorded,
                                               const recording_setup& setup) {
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
    tenant.qps += setup.workers[index].queries / window_s;
    tenant.waits += static_cast<double>(recorded.workers[index].waits) / window_s;
    tenant.unmasked_kernels +=
        static_cast<double>(recorded.workers[index].unmasked_kernels) / window_s;
    if (index == 0 || setup.workers[index - 1].tenant != setup.workers[index].tenant) {
      tenant.streams = streams_of(recorded, index);
    }
  }
  count_operations(recorded, setup, tenants);
  add_times_and_delays(recorded, setup, tenants);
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
