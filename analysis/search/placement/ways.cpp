#include "analysis/search/placement/ways.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

using plan_list = std::vector<gpu_plan>;

bool is_batch(const fleet& asked, const seat& own) { return !asked.services[own.service].rate; }

std::ptrdiff_t batch_count(const fleet& asked, const gpu_plan& plan) {
  return std::ranges::count_if(plan.seats, [&](const seat& each) { return is_batch(asked, each); });
}

/// The same replicas, with nothing that favours one.
gpu_plan plain(gpu_plan plan, bool under_mps) {
  plan.under_mps = under_mps;
  for (seat& each : plan.seats) {
    each = {{each.service, each.of}, each.procs};
  }
  return plan;
}

void add_batch_shares(plan_list& to, const fleet& asked, gpu_plan plan) {
  for (const int percent : {50, 25}) {
    for (seat& each : plan.seats) {
      each.percent = is_batch(asked, each) ? percent : 100;
    }
    to.push_back(plan);
  }
}

/// Those with room to spare give way. While that misses only narrowly, a service that has given too
/// much gets its priority back, or else the next one gives way.
std::optional<gpu_plan> with_priorities(plan_judge& judge, gpu_plan plan) {
  constexpr double room_to_spare = 0.7;
  constexpr double narrow_miss = 1.25;
  constexpr int most_steps = 4;
  std::vector<seat_figures> tried = judge.figures_of(plan).seats;
  std::set<gpu_plan> seen{plan};
  for (std::size_t index = 0; index < tried.size(); ++index) {
    plan.seats[index].low_priority |= tried[index].strain < room_to_spare;
  }
  for (int step = 0; step < most_steps && !judge.passes(plan); ++step) {
    tried = judge.figures_of(plan).seats;
    const auto worst = std::ranges::max_element(tried, {}, &seat_figures::strain);
    if (worst == tried.end() || (!seen.insert(plan).second && step > 0) ||
        worst->strain > narrow_miss) {
      break;
    }
    const auto strain_if_normal = [&](const seat& each) {
      return each.low_priority ? HUGE_VAL
                               : tried[static_cast<std::size_t>(&each - plan.seats.data())].strain;
    };
    const auto strained = plan.seats.begin() + (worst - tried.begin());
    seat& changed =
        *(strained->low_priority ? strained
                                 : std::ranges::min_element(plan.seats, {}, strain_if_normal));
    changed.low_priority = !changed.low_priority;
  }
  return judge.passes(plan) ? std::optional{plan} : std::nullopt;
}

/// Each replica gets a quarter of the SMs, below which profiles say little. The rest go, an eighth
/// at a time, to whichever has the least room on what it has.
void add_partition(plan_list& to, const fleet& asked, const fleet_sizes& sizes,
                   const gpu_plan& first) {
  constexpr int eighths = 8;
  const card_kind& card = asked.kinds[first.kind];
  gpu_plan plan = plain(first, true);
  const int eighth = card.sms / eighths / 2 * 2;
  int left = eighths - (2 * static_cast<int>(sum_of(plan.seats, &seat::procs)));
  if (left < 0 || eighth == 0) {
    return;
  }
  const auto room_of = [&](const seat& each) {
    const double tolerance = sizes.of(each, plan.kind).value_or(share_size{}).slowdown_at(1);
    return each.procs > left || is_batch(asked, each) ? HUGE_VAL : tolerance * each.sms;
  };
  for (seat& each : plan.seats) {
    each.sms = 2 * eighth;
  }
  for (auto next = std::ranges::min_element(plan.seats, {}, room_of); room_of(*next) < HUGE_VAL;
       next = std::ranges::min_element(plan.seats, {}, room_of)) {
    next->sms += eighth;
    left -= next->procs;
  }
  to.push_back(plan);
}

/// A replica that waits for its host leaves GPU time that a second one can use.
void add_replica(plan_list& to, const fleet& asked, const fleet_sizes& sizes, gpu_plan plan,
                 const gpu_figures& tried) {
  const auto worst = std::ranges::max_element(tried.seats, {}, &seat_figures::strain);
  seat& own = plan.seats[static_cast<std::size_t>(worst - tried.seats.begin())];
  const share_size size = sizes.of(own, plan.kind).value_or(share_size{});
  ++own.procs;
  if (!is_batch(asked, own) && size.load < 0.6 * size.utilisation * size.procs) {
    to.push_back(plan);
  }
}

plan_list other_ways(const fleet& asked, const fleet_sizes& sizes, const gpu_plan& first,
                     const gpu_figures& tried) {
  plan_list ways;
  if (first.under_mps) {
    if (batch_count(asked, first) > 0) {
      add_batch_shares(ways, asked, first);
    }
    add_partition(ways, asked, sizes, first);
    ways.push_back(plain(first, false));
  }
  add_replica(ways, asked, sizes, first, tried);
  return ways;
}

}  // namespace

gpu_plan first_way(const fleet& asked, const fleet_sizes& sizes, const mix& held) {
  gpu_plan plan{.kind = held.kind};
  for (const service_share each : held.shares) {
    plan.seats.push_back({each, sizes.of(each, held.kind).value_or(share_size{}).procs});
    plan.under_mps |= asked.services[each.service].needs_mps;
  }
  plan.under_mps |= asked.kinds[held.kind].can.mps && sum_of(plan.seats, &seat::procs) > 1;
  const bool has_services = batch_count(asked, plan) < std::ssize(plan.seats);
  for (seat& each : plan.seats) {
    each.low_priority = plan.under_mps && has_services && is_batch(asked, each);
  }
  return plan;
}

std::optional<gpu_plan> find_way(plan_judge& judge, const fleet_sizes& sizes, const mix& held,
                                 double hopeless) {
  if (const gpu_plan* const proven = judge.proven_for(held)) {
    return *proven;
  }
  const fleet& asked = judge.asked();
  gpu_plan first = first_way(asked, sizes, held);
  if (judge.passes(first)) {
    return first;
  }
  const gpu_figures tried = judge.figures_of(first);
  plan_list ways;
  if (tried.seats.empty()) {
    ways.push_back(plain(first, false));
  } else if (batch_count(asked, first) > 0 ||  // it fills the GPU until it is held back
             std::ranges::max(tried.seats, {}, &seat_figures::likely_strain).likely_strain <=
                 hopeless) {
    if (auto favouring = first.under_mps ? with_priorities(judge, first) : std::nullopt) {
      return favouring;
    }
    ways = other_ways(asked, sizes, first, tried);
  }
  const auto found = std::ranges::find_if(ways, std::bind_front(&plan_judge::passes, &judge));
  return found != ways.end() ? std::optional{*found} : std::nullopt;
}

gpu_plan best_way(plan_judge& judge, const fleet_sizes& sizes, const gpu_plan& found) {
  constexpr double worth_more_settings = 1.1;
  const fleet& asked = judge.asked();
  if (!found.under_mps || judge.proven_for(found.mix()) != nullptr) {
    return found;
  }
  plan_list ways;
  ways.push_back(plain(found, false));
  if (batch_count(asked, found) > 0) {
    const gpu_plan first = first_way(asked, sizes, found.mix());
    append(ways, std::array{plain(found, true), first});
    add_batch_shares(ways, asked, first);
    add_partition(ways, asked, sizes, first);
  }
  ways.push_back(found);
  const auto batch_speed = [&](const gpu_plan& plan) {
    double product = 1;
    for (std::size_t index = 0; const seat_figures& each : judge.figures_of(plan).seats) {
      product *= is_batch(asked, plan.seats[index++]) ? each.qps : 1;
    }
    return product;
  };
  std::optional<gpu_plan> best;
  for (const gpu_plan& each : ways) {
    if (judge.passes(each) &&
        (!best || batch_speed(each) > worth_more_settings * batch_speed(*best))) {
      best = each;
    }
  }
  return best.value_or(found);
}

}  // namespace cotenant::analysis
