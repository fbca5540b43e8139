#include "analysis/search/placement/sizing.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <variant>

#include "analysis/lists.hpp"
#include "analysis/search/bisection.hpp"
#include "analysis/search/in_parallel.hpp"

namespace cotenant::analysis {
namespace {

constexpr int most_shares = 1024;
constexpr int most_procs = 48;

/// Sizes one service on one kind.
class sizer {
 public:
  sizer(plan_judge& judge, std::size_t service, std::size_t kind)
      : judge_(&judge),
        own_(&judge.asked().services[service]),
        card_(&judge.asked().kinds[kind]),
        one_{.kind = kind, .under_mps = own_->needs_mps, .seats = {{{service}}}} {}

  std::variant<dedicated_size, unplaced_tenant> run() {
    const double bytes = own_->forms[one_.kind].value_or(service_form{}).bytes;
    if (bytes > card_->bytes) {
      return failure(unplaced_cause::memory, bytes, card_->bytes);
    }
    if (own_->needs_mps && !card_->can.mps) {
      return failure(unplaced_cause::needs_mps);
    }
    bracket singles{.passing = static_cast<double>(own_->fewest_shares()),
                    .failing = own_->fewest_shares() - 1.0};
    while (!judge_->passes(plan_of(singles.passing, 1))) {
      if (const auto cause = dead_end_at(plan_of(singles.passing, 1))) {
        return *cause;
      }
      singles = {.passing = 2 * singles.passing, .failing = singles.passing};
    }
    singles = bisect(singles, [&](double shares) { return judge_->passes(plan_of(shares, 1)); });
    return with_replicas_together(static_cast<int>(singles.passing));
  }

 private:
  [[nodiscard]] unplaced_tenant failure(unplaced_cause cause, double needs = 0,
                                        double has = 0) const {
    return {own_->name, cause, card_->name, needs, has};
  }

  [[nodiscard]] gpu_plan plan_of(double shares, int procs) const {
    gpu_plan plan = one_;
    plan.seats.front().of = static_cast<int>(shares);
    plan.seats.front().procs = procs;
    plan.under_mps |= procs > 1 && card_->can.mps;
    return plan;
  }

  /// Why more shares than those of this failed plan cannot help. Null if they may.
  [[nodiscard]] std::optional<unplaced_tenant> dead_end_at(const gpu_plan& failed) const {
    constexpr double hardly_queueing = 0.01;
    const gpu_figures figures = judge_->figures_of(failed);
    const seat_figures own = figures.seats.empty() ? seat_figures{} : figures.seats.front();
    if (own_->rate && own.utilisation > hardly_queueing) {
      return 2 * failed.seats.front().of > most_shares
                 ? std::optional{failure(unplaced_cause::too_many_replicas, 0, most_shares)}
                 : std::nullopt;
    }
    return own.meets ? failure(unplaced_cause::cpus, own.cores, card_->cpus.value_or(0))
                     : failure(unplaced_cause::too_slow, own.strain, 1);
  }

  /// A program that leaves its GPU idle needs fewer GPUs than replicas.
  [[nodiscard]] dedicated_size with_replicas_together(int singles) const {
    gpu_plan best = plan_of(singles, 1);
    const auto carries = [&](double shares) {
      const int needed = own_->needed_of(static_cast<int>(shares));
      const int least = (own_->needed_of(singles) + needed - 1) / needed;
      for (const int procs : {least, least + ((least + 1) / 2)}) {
        if (procs <= most_procs && judge_->passes(plan_of(shares, procs))) {
          best = plan_of(shares, procs);
          return true;
        }
      }
      return false;
    };
    bisect({.passing = static_cast<double>(singles), .failing = own_->fewest_shares() - 1.0},
           carries);
    return {best, judge_->figures_of(best)};
  }

  plan_judge* judge_;
  const service* own_;
  const card_kind* card_;
  gpu_plan one_;
};

}  // namespace

fleet_sizes::fleet_sizes(plan_judge& judge)
    : asked_(&judge.asked()), sizes_(asked_->services.size()) {
  std::vector<std::vector<unplaced_tenant>> failures(sizes_.size());
  in_parallel(sizes_.size(), [&](std::size_t service) {
    for (std::size_t kind = 0; kind < asked_->kinds.size(); ++kind) {
      if (!asked_->services[service].forms[kind]) {
        continue;
      }
      const auto found = sizer{judge, service, kind}.run();
      if (const auto* const size = std::get_if<dedicated_size>(&found)) {
        sizes_[service][kind] = *size;
      } else {
        failures[service].push_back(std::get<unplaced_tenant>(found));
      }
    }
  });
  for (std::size_t service = 0; service < sizes_.size(); ++service) {
    if (sizes_[service].empty()) {
      unplaced_.push_back(std::ranges::min(failures[service], {}, [](const unplaced_tenant& each) {
        return each.has > 0 ? each.needs / each.has : HUGE_VAL;
      }));
    }
  }
}

const dedicated_size* fleet_sizes::dedicated(std::size_t service, std::size_t kind) const {
  const auto found = sizes_[service].find(kind);
  return found != sizes_[service].end() ? &found->second : nullptr;
}

const dedicated_size* fleet_sizes::cheapest(std::size_t service) const {
  const auto found = std::ranges::min_element(sizes_[service], {}, [&](const auto& each) {
    return each.second.shares() * asked_->kinds[each.first].price.value_or(1);
  });
  return found != sizes_[service].end() ? &found->second : nullptr;
}

std::optional<share_size> fleet_sizes::of(service_share part, std::size_t kind) const {
  const dedicated_size* const size = dedicated(part.service, kind);
  if (size == nullptr || part.of < size->shares()) {
    return std::nullopt;
  }
  const service& own = asked_->services[part.service];
  const seat_figures& alone = size->figures.seats.front();
  const int whole = own.needed_of(size->shares());
  const int divided = own.needed_of(part.of);
  const double scale = static_cast<double>(whole) / divided;
  const int most = size->plan.seats.front().procs;
  const int procs = ((most * whole) + divided - 1) / divided;
  const double before = std::min(alone.utilisation, 0.95);
  const double after = before * scale * most / procs;
  return share_size{
      .procs = procs,
      .bytes = procs * own.forms[kind].value_or(service_form{}).bytes,
      .load = scale * alone.load,
      .utilisation = after,
      .strain = std::max(alone.strain, 1e-6) * (1 - before) / (1 - after),
      .effort_rate = scale * size->figures.effort_s / size->figures.window_s,
      .window_s = own.rate ? std::min(size->figures.window_s, 600 * whole / *own.rate) / scale : 0};
}

bool fleet_sizes::has_room(const mix& others, service_share added) const {
  const auto size = of(added, others.kind);
  const double taken = sum_of(others.shares, [&](service_share each) {
    return of(each, others.kind).value_or(share_size{}).bytes;
  });
  return size && may_join(*asked_, others, added) &&
         taken + size->bytes <= asked_->kinds[others.kind].bytes;
}

int fleet_sizes::lower_bound(const std::vector<std::size_t>& services) const {
  // Each service is taken at its best: on whichever kind it needs least of each thing.
  const auto least = [&](std::size_t service, auto need) {
    return std::ranges::min(sizes_[service] | std::views::values | std::views::transform(need));
  };
  const auto shares_of = [&](std::size_t service) {
    return least(service, [](const dedicated_size& each) { return 1.0 * each.shares(); });
  };
  const auto is_alone = [&](std::size_t service) { return asked_->services[service].alone; };
  const auto sharers = filtered(services, std::not_fn(is_alone));
  double bound = sum_of(sharers, [&](std::size_t service) {
    return least(service, [&](const dedicated_size& each) {
      const std::size_t kind = each.plan.kind;
      return each.shares() * asked_->services[service].forms[kind].value_or(service_form{}).bytes /
             asked_->kinds[kind].bytes;
    });
  });
  for (std::size_t resource = 0; resource < gpu_figures{}.demands.size(); ++resource) {
    bound = std::max(
        bound, sum_of(sharers, [&](std::size_t service) {
          const analysis::service& own = asked_->services[service];
          return least(service, [&](const dedicated_size& each) {
            return own.rate ? own.needed_of(each.shares()) * each.figures.demands.at(resource) : 0;
          });
        }));
  }
  for (const std::size_t service : sharers) {
    bound = std::max(bound, shares_of(service));
    for (const std::size_t other : asked_->services[service].apart_from) {
      if (std::ranges::binary_search(sharers, other)) {
        bound = std::max(bound, shares_of(service) + shares_of(other));
      }
    }
  }
  return static_cast<int>(std::ceil(bound - 1e-9) +
                          sum_of(filtered(services, is_alone), shares_of));
}

}  // namespace cotenant::analysis
