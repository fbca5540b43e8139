#include "analysis/search/placement/cheapest_placement.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <span>

#include "analysis/lists.hpp"
#include "analysis/search/in_parallel.hpp"
#include "analysis/search/placement/consolidation.hpp"
#include "analysis/search/placement/ways.hpp"

namespace cotenant::analysis {
namespace {

constexpr double least_effort_s = 60;
constexpr double effort_for_a_service_s = 0.3;

/// A kind of which these take more than there are. Null if there is none.
std::optional<std::size_t> exhausted_kind(const fleet& asked, const std::vector<slot>& gpus) {
  const std::vector<int> counts = counts_of(asked, gpus);
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] > asked.kinds[kind].count.value_or(counts[kind])) {
      return kind;
    }
  }
  return std::nullopt;
}

/// Gives up the GPUs with the fewest services, and with them those services' other shares.
void keep_to_counts(const fleet& asked, std::vector<slot>& gpus,
                    std::vector<unplaced_tenant>& unplaced) {
  const std::vector<int> needed = counts_of(asked, gpus);
  while (const auto kind = exhausted_kind(asked, gpus)) {
    const slot emptiest = std::ranges::min(gpus, {}, [&](const slot& each) {
      return std::pair{each.held.kind != *kind, sum_of(each.held.shares, [&](service_share part) {
                         return asked.services[part.service].rate ? 1 : 0.1;
                       })};
    });
    for (const service_share lost : emptiest.held.shares) {
      unplaced.push_back({asked.services[lost.service].name, unplaced_cause::too_few_gpus,
                          asked.kinds[*kind].name, 1.0 * needed[*kind],
                          1.0 * asked.kinds[*kind].count.value_or(0)});
      for (slot& each : gpus) {
        each.held = each.held.without(lost.service);
      }
    }
    std::erase_if(gpus, [](const slot& each) { return each.held.shares.empty(); });
  }
}

/// Giving up a service on many GPUs may have freed some for one that was given up before it.
void take_back(const fleet& asked, const fleet_sizes& sizes, std::vector<slot>& gpus,
               std::vector<unplaced_tenant>& unplaced) {
  std::erase_if(unplaced, [&](const unplaced_tenant& each) {
    const auto service = static_cast<std::size_t>(
        std::ranges::find(asked.services, each.name, &analysis::service::name) -
        asked.services.begin());
    for (std::size_t kind = 0; kind < asked.kinds.size(); ++kind) {
      const dedicated_size* const size = sizes.dedicated(service, kind);
      if (size != nullptr && counts_of(asked, gpus)[kind] + size->shares() <=
                                 asked.kinds[kind].count.value_or(INT_MAX)) {
        gpus.insert(gpus.end(), static_cast<std::size_t>(size->shares()), {size->plan.mix()});
        return true;
      }
    }
    return false;
  });
}

/// Lets the replicas of the GPUs with the fewest move. False if none was pinned.
bool unpin(std::vector<slot>& gpus, std::size_t count) {
  std::ranges::stable_sort(gpus, {}, [](const slot& each) {
    return std::pair{each.pinned.empty(), each.pinned.size()};
  });
  const bool has_any = !gpus.front().pinned.empty();
  for (slot& each : std::span{gpus}.first(std::min(count, gpus.size()))) {
    each = {each.held};
  }
  return has_any;
}

/// Batch work goes to whichever of the emptiest GPUs leaves it the most.
void move_batch_work(plan_judge& judge, const fleet_sizes& sizes, mix_knowledge& known,
                     std::vector<slot>& gpus, slot& from, service_share batch) {
  constexpr std::size_t most_tried = 2;
  const auto speed_in = [&](const mix& held) {
    known.settle({held});
    const auto& way = known.way_of(held);
    const auto place = std::ranges::find(held.shares, batch) - held.shares.begin();
    return way ? judge.figures_of(*way).seats[static_cast<std::size_t>(place)].qps : 0;
  };
  const auto load_of = [&](const mix& held) {
    return sum_of(held.shares, [&](service_share each) {
      return sizes.of(each, held.kind).value_or(share_size{}).load;
    });
  };
  const mix rest = from.held.without(batch.service);
  std::multimap<double, slot*> emptier;
  for (slot& each : gpus) {
    if (sizes.has_room(each.held, batch) && load_of(each.held) < load_of(rest)) {
      emptier.emplace(load_of(each.held), &each);
    }
  }
  for (std::size_t tried = 0; const auto& [load, to] : emptier) {
    if (tried++ == most_tried) {
      return;
    }
    known.settle({rest});
    if (known.way_of(rest) && speed_in(to->held.with(batch)) > speed_in(from.held)) {
      to->held = to->held.with(batch);
      from.held = rest;
      return;
    }
  }
}

void serve_batch_work(plan_judge& judge, const fleet_sizes& sizes, mix_knowledge& known,
                      std::vector<slot>& gpus) {
  for (slot& gpu : gpus) {
    for (const service_share each : std::vector{gpu.held.shares}) {
      if (!judge.asked().services[each.service].rate && !gpu.pinned.contains(each.service)) {
        move_batch_work(judge, sizes, known, gpus, gpu, each);
      }
    }
  }
}

void add_totals(found_placement& to, const fleet& asked, const fleet_sizes& sizes) {
  std::set<std::size_t> placed;
  for (const auto& [number, plan] : to.gpus) {
    placed.merge(set_of(plan.seats, &seat::service));
  }
  to.lower_bound = sizes.lower_bound({placed.begin(), placed.end()});
  to.dedicated_counts.resize(asked.kinds.size());
  for (const std::size_t service : placed) {
    to.dedicated_counts[sizes.cheapest(service)->plan.kind] += sizes.cheapest(service)->shares();
  }
}

}  // namespace

found_placement cheapest_placement(plan_judge& judge, const std::vector<numbered_plan>& earlier) {
  const fleet& asked = judge.asked();
  const double own_effort_s = effort_for_a_service_s * static_cast<double>(asked.services.size());
  const double effort_s = std::max(own_effort_s, least_effort_s);
  const fleet_sizes sizes{judge};
  // The more services there are, the less time there is to rescue a mix that misses widely.
  mix_knowledge known{judge, sizes, std::sqrt(effort_s / own_effort_s) / 1.25};
  std::vector<slot> gpus =
      consolidate(judge, sizes, known, starting_gpus(asked, sizes, known, earlier), effort_s);
  for (std::size_t freed = 1; exhausted_kind(asked, gpus) && unpin(gpus, freed); freed *= 2) {
    gpus = consolidate(judge, sizes, known, gpus, effort_s / 2);
  }
  found_placement found{.unplaced = sizes.unplaced()};
  keep_to_counts(asked, gpus, found.unplaced);
  take_back(asked, sizes, gpus, found.unplaced);
  known.settle(mapped(gpus, &slot::held));
  serve_batch_work(judge, sizes, known, gpus);
  number_gpus(gpus, earlier);
  found.gpus.resize(gpus.size());
  in_parallel(gpus.size(), [&](std::size_t index) {
    // By chance a mix may be predicted to miss although a larger one passed. The report shows that.
    const mix& held = gpus[index].held;
    found.gpus[index] = {
        gpus[index].number,
        best_way(judge, sizes, known.way_of(held).value_or(first_way(asked, sizes, held)))};
  });
  add_totals(found, asked, sizes);
  return found;
}

}  // namespace cotenant::analysis
