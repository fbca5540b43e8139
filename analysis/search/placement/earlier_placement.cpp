#include "analysis/search/placement/earlier_placement.hpp"

#include <algorithm>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

/// For each service that can be placed: as many shares as it had, or as it now needs.
std::map<std::size_t, int> share_counts(const fleet& asked, const fleet_sizes& sizes,
                                        const std::vector<numbered_plan>& earlier) {
  std::map<std::size_t, int> had;
  std::map<std::size_t, int> counts;
  for (const auto& [number, plan] : earlier) {
    for (const seat& each : plan.seats) {
      if (const dedicated_size* const size = sizes.dedicated(each.service, plan.kind)) {
        const int kept = asked.services[each.service].rate ? ++had[each.service] : 0;
        counts[each.service] = std::max({counts[each.service], kept, size->shares()});
      }
    }
  }
  for (std::size_t service = 0; service < asked.services.size(); ++service) {
    if (const dedicated_size* const size = sizes.cheapest(service)) {
      counts.try_emplace(service, size->shares());
    }
  }
  return counts;
}

/// The mix without as few shares as it takes to pass.
mix thinned(mix held, const fleet_sizes& sizes, mix_knowledge& known) {
  while (!held.shares.empty() && !known.way_of(held)) {
    std::vector<service_share> leavers = held.shares;
    std::ranges::stable_sort(leavers, {}, [&](service_share each) {
      const share_size size = sizes.of(each, held.kind).value_or(share_size{});
      return std::pair{size.procs, -size.load};
    });
    const std::vector<mix> rests =
        mapped(leavers, [&](service_share each) { return held.without(each.service); });
    if (held.shares.size() == 1) {
      return rests.front();
    }
    known.settle(rests);
    const auto found = std::ranges::find_if(
        rests, [&](const mix& each) { return known.way_of(each).has_value(); });
    held = found != rests.end() ? *found : rests.front();
  }
  return held;
}

/// A kind that can carry a share by itself, the cheapest if that can.
std::size_t kind_for(service_share part, const fleet_sizes& sizes) {
  std::size_t kind = sizes.cheapest(part.service)->plan.kind;
  for (std::size_t other = 0; !sizes.of(part, kind); ++other) {
    kind = other;
  }
  return kind;
}

}  // namespace

std::vector<slot> starting_gpus(const fleet& asked, const fleet_sizes& sizes, mix_knowledge& known,
                                const std::vector<numbered_plan>& earlier) {
  const std::map<std::size_t, int> counts = share_counts(asked, sizes, earlier);
  std::map<std::size_t, int> left = counts;
  std::vector<slot> gpus;
  for (const auto& [number, plan] : earlier) {
    mix held{.kind = plan.kind};
    for (const seat& each : plan.seats) {
      if (left[each.service] > 0 && sizes.has_room(held, {each.service, counts.at(each.service)})) {
        held = held.with({each.service, counts.at(each.service)});
        --left[each.service];
      }
    }
    if (!held.shares.empty()) {
      gpus.push_back({.held = held, .number = number});
    }
  }
  known.settle(mapped(gpus, &slot::held));
  left = counts;
  for (slot& gpu : gpus) {
    gpu.held = thinned(gpu.held, sizes, known);
    gpu.pinned = set_of(gpu.held.shares, &service_share::service);
    for (const std::size_t service : gpu.pinned) {
      --left[service];
    }
  }
  std::erase_if(gpus, [](const slot& each) { return each.pinned.empty(); });
  for (const auto& [service, count] : left) {
    const service_share part{service, counts.at(service)};
    gpus.insert(gpus.end(), static_cast<std::size_t>(count),
                {.held = {kind_for(part, sizes), {part}}});
  }
  known.settle(mapped(gpus, &slot::held));
  return gpus;
}

void number_gpus(std::vector<slot>& gpus, const std::vector<numbered_plan>& earlier) {
  std::set<int> taken = set_of(gpus, &slot::number);
  std::ranges::stable_sort(gpus, {}, [](const slot& each) { return each.held.shares; });
  std::multimap<double, std::pair<slot*, int>, std::greater<>> matches;
  for (slot& gpu : gpus) {
    for (const auto& [number, plan] : earlier) {
      const double staying = sum_of(plan.seats, [&](const seat& each) {
        return gpu.held.holds(each.service) ? each.procs : 0;
      });
      if (staying > 0 && plan.kind == gpu.held.kind) {
        matches.insert({staying, {&gpu, number}});
      }
    }
  }
  for (const auto& [staying, match] : matches) {
    if (match.first->number == 0 && taken.insert(match.second).second) {
      match.first->number = match.second;
    }
  }
  for (int next = 1; slot & gpu : gpus) {
    for (; gpu.number == 0; ++next) {
      gpu.number = taken.contains(next) ? 0 : next;
    }
  }
  std::ranges::sort(gpus, {}, &slot::number);
}

int moved_replicas(const std::vector<numbered_plan>& earlier,
                   const std::vector<numbered_plan>& now) {
  std::map<std::size_t, std::map<std::pair<int, std::size_t>, int>> gains;
  for (const auto& [gpus, sign] : {std::pair{&earlier, -1}, {&now, 1}}) {
    for (const auto& [number, plan] : *gpus) {
      for (const seat& each : plan.seats) {
        gains[each.service][{number, plan.kind}] += sign * each.procs;
      }
    }
  }
  return static_cast<int>(sum_of(gains, [](const auto& service) {
    const auto total = [&](int sign) {
      return sum_of(service.second,
                    [&](const auto& gpu) { return std::max(sign * gpu.second, 0); });
    };
    return std::min(total(-1), total(1));
  }));
}

}  // namespace cotenant::analysis
