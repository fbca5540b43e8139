#include "analysis/search/placement/packer.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

/// Some shares of one service that are to be placed.
struct division {
  service_share part;
  int count = 0;
};

/// The divisions of one service, of which one is to be chosen.
using item = std::vector<division>;

item divisions_of(const fleet& asked, const fleet_sizes& sizes, division now, int extra_shares) {
  const std::size_t service = now.part.service;
  if (now.count < now.part.of || !asked.services[service].rate) {
    return {now};
  }
  std::set<int> counts{now.count};
  for (std::size_t kind = 0; kind < asked.kinds.size(); ++kind) {
    if (const dedicated_size* const size = sizes.dedicated(service, kind)) {
      counts.insert({size->shares(), size->shares() + extra_shares});
    }
  }
  return mapped(counts, [&](int count) { return division{{service, count}, count}; });
}

/// The hardest to place come first.
std::vector<item> items_on(const fleet& asked, const fleet_sizes& sizes,
                           const std::vector<slot>& gpus, int extra_shares) {
  std::map<std::size_t, std::pair<double, division>> loose;
  for (const slot& gpu : gpus) {
    for (const service_share each : gpu.held.shares) {
      if (!gpu.pinned.contains(each.service)) {
        const share_size size = sizes.of(each, gpu.held.kind).value_or(share_size{});
        auto& [hardness, now] = loose[each.service];
        hardness = asked.services[each.service].rate
                       ? size.load + (1 / size.slowdown_at(1)) +
                             (size.bytes / asked.kinds[gpu.held.kind].bytes)
                       : 0;
        now = {each, now.count + 1};
      }
    }
  }
  auto ordered = mapped(loose, [](const auto& each) { return each.second; });
  std::ranges::stable_sort(ordered, std::greater{}, &std::pair<double, division>::first);
  return mapped(ordered, [&](const auto& each) {
    return divisions_of(asked, sizes, each.second, extra_shares);
  });
}

std::vector<slot> pinned_parts(std::vector<slot> gpus) {
  for (slot& gpu : gpus) {
    std::erase_if(gpu.held.shares,
                  [&](service_share each) { return !gpu.pinned.contains(each.service); });
  }
  return filtered(gpus, [](const slot& each) { return !each.held.shares.empty(); });
}

/// The search's state. Its depth is the number of shares, of which a caller gives a few dozen.
// NOLINTBEGIN(misc-no-recursion)
struct branching {
  const fleet* asked;
  const fleet_sizes* sizes;
  const mix_knowledge* known;
  const price_list* prices;
  packing_limits limits;
  std::vector<item> items;
  std::vector<slot> open;
  packing best;

  void place_item(std::size_t next, double price) {
    if (next == items.size()) {
      best.gpus = open;
      limits.price = price - (prices->of_a_share() / 2);
      return;
    }
    for (const division& each : items[next]) {
      place_shares(next, each, 0, price + (each.count * prices->of_a_share()));
    }
  }

  /// A service's shares are alike, so they take the GPUs in order.
  void place_shares(std::size_t next, division left, std::size_t first_gpu, double price) {
    if (price >= limits.price || best.steps >= limits.steps) {
      return;
    }
    if (left.count == 0) {
      place_item(next + 1, price);
      return;
    }
    ++best.steps;
    const division rest{left.part, left.count - 1};
    for (const std::size_t index : gpus_with_room(left.part, first_gpu)) {
      const mix before = std::exchange(open[index].held, open[index].held.with(left.part));
      place_shares(next, rest, index + 1, price);
      open[index].held = before;
    }
    for (const auto& [more, kind] : new_gpus_for(left.part)) {
      open.push_back({.held = {kind, {left.part}}});
      place_shares(next, rest, open.size(), price + more);
      open.pop_back();
    }
  }

  /// The least risky first.
  [[nodiscard]] std::vector<std::size_t> gpus_with_room(service_share part,
                                                        std::size_t first) const {
    std::set<std::pair<double, std::size_t>> found;
    for (std::size_t index = first; index < open.size(); ++index) {
      if (!sizes->has_room(open[index].held, part)) {
        continue;
      }
      const mix joined = open[index].held.with(part);
      if (const double risk = known->risk_of(joined, part);
          risk <= limits.risk && known->effort_of(joined) <= limits.effort_s) {
        found.emplace(risk, index);
      }
    }
    return mapped(found, &std::pair<double, std::size_t>::second);
  }

  /// Prices and kinds, the cheapest first.
  [[nodiscard]] std::set<std::pair<double, std::size_t>> new_gpus_for(service_share part) const {
    const std::vector<int> counts = counts_of(*asked, open);
    std::set<std::pair<double, std::size_t>> found;
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
      if (sizes->of(part, kind) && std::isfinite(known->risk_of({kind, {part}}, part))) {
        found.emplace(prices->of_next(kind, counts[kind]), kind);
      }
    }
    return found;
  }
};
// NOLINTEND(misc-no-recursion)

}  // namespace

price_list::price_list(const fleet& asked, std::vector<int> in_use)
    : asked_(&asked), in_use_(std::move(in_use)) {
  in_use_.resize(asked.kinds.size());
  for (const card_kind& each : asked.kinds) {
    scale_ = std::max({scale_, each.price.value_or(1), 1e-9});
  }
}

double price_list::of_next(std::size_t kind, int count) const {
  constexpr double beyond_count = 1e4;
  constexpr double even_if_free = 1e-4;
  const card_kind& card = asked_->kinds[kind];
  return even_if_free + (card.price.value_or(1) / scale_) +
         (card.count && in_use_[kind] + count >= *card.count ? beyond_count : 0);
}

double price_list::of(const std::vector<slot>& gpus) const {
  std::vector<int> counts(in_use_.size());
  double price = 0;
  for (const slot& each : gpus) {
    price += of_next(each.held.kind, counts[each.held.kind]++) +
             (of_a_share_ * static_cast<double>(each.held.shares.size()));
  }
  return price;
}

std::vector<int> counts_of(const fleet& asked, const std::vector<slot>& gpus) {
  std::vector<int> counts(asked.kinds.size());
  for (const slot& each : gpus) {
    ++counts[each.held.kind];
  }
  return counts;
}

packing repack(const fleet& asked, const fleet_sizes& sizes, const mix_knowledge& known,
               const price_list& prices, const std::vector<slot>& gpus, packing_limits limits) {
  branching search{&asked, &sizes, &known, &prices, limits, {}, pinned_parts(gpus), {}};
  // Extra shares multiply the branches, so they only improve on what was found without them.
  for (const int extra_shares : {0, 1}) {
    search.items = items_on(asked, sizes, gpus, extra_shares);
    search.limits.steps = search.best.steps + limits.steps;
    if (!search.items.empty()) {
      search.place_item(0, prices.of(search.open));
    }
  }
  return search.best;
}

}  // namespace cotenant::analysis
