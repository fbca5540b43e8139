#include "analysis/search/placement/mix_knowledge.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"
#include "analysis/search/in_parallel.hpp"
#include "analysis/search/placement/ways.hpp"

namespace cotenant::analysis {
namespace {

/// Whether `whole` has every service of `part`, each with as large a share.
bool covers(const mix& whole, const mix& part) {
  return whole.kind == part.kind && std::ranges::all_of(part.shares, [&](service_share own) {
           const auto found = std::ranges::find(whole.shares, own.service, &service_share::service);
           return found != whole.shares.end() && found->of <= own.of;
         });
}

}  // namespace

mix_knowledge::mix_knowledge(plan_judge& judge, const fleet_sizes& sizes, double hopeless)
    : judge_(&judge),
      sizes_(&sizes),
      hopeless_(hopeless),
      passed_(judge.asked().services.size()),
      failed_(passed_.size()) {}

void mix_knowledge::settle(std::vector<mix> mixes) {
  std::set<mix> seen;
  std::erase_if(mixes,
                [&](const mix& each) { return ways_.contains(each) || !seen.insert(each).second; });
  // The longest go first, so that the threads end together.
  std::ranges::stable_sort(mixes, std::greater{}, std::bind_front(&mix_knowledge::effort_of, this));
  std::vector<std::optional<gpu_plan>> found(mixes.size());
  in_parallel(mixes.size(), [&](std::size_t index) {
    found[index] = find_way(*judge_, *sizes_, mixes[index], hopeless_);
  });
  for (std::size_t index = 0; index < mixes.size(); ++index) {
    const mix& held = ways_.emplace(mixes[index], found[index]).first->first;
    for (const service_share each : held.shares) {
      (found[index] ? passed_ : failed_)[each.service].push_back(&held);
    }
    if (held.shares.size() > 1) {
      learn_from(held);
    }
  }
}

share_size mix_knowledge::size_of(service_share part, std::size_t kind) const {
  return sizes_->of(part, kind).value_or(share_size{});
}

mix_knowledge::program_pair mix_knowledge::programs_of(std::size_t kind, service_share victim,
                                                       service_share neighbour) const {
  const auto program = [&](service_share each) {
    const service& own = judge_->asked().services[each.service];
    return (2 * own.forms[kind].value_or(service_form{}).program) + (own.rate ? 0U : 1U);
  };
  return {program(victim), program(neighbour)};
}

double mix_knowledge::harm(std::size_t kind, service_share victim, service_share neighbour) const {
  if (victim == neighbour) {
    return 0;
  }
  const auto known = harm_factors_.find(programs_of(kind, victim, neighbour));
  return usual_harm_ * (known != harm_factors_.end() ? known->second : 1) *
         std::sqrt(std::max(size_of(neighbour, kind).load, 1e-3));
}

double mix_knowledge::harm_in(const mix& held, service_share victim) const {
  return sum_of(held.shares,
                [&](service_share neighbour) { return harm(held.kind, victim, neighbour); });
}

void mix_knowledge::learn_from(const mix& held) {
  constexpr double noise = 0.1;
  constexpr double part_for_all_pairs = 0.03;
  const gpu_figures figures =
      judge_->figures_of(way_of(held).value_or(first_way(judge_->asked(), *sizes_, held)));
  for (std::size_t index = 0; index < figures.seats.size(); ++index) {
    const service_share victim = held.shares[index];
    if (!judge_->asked().services[victim.service].rate) {
      continue;
    }
    const double seen =
        std::max(size_of(victim, held.kind).slowdown_at(figures.seats[index].strain) - 1, 0.0);
    const double guessed = harm_in(held, victim);
    const double ratio = (seen + noise) / (guessed + noise);
    for (const service_share neighbour : held.shares) {
      const double blame = std::min(harm(held.kind, victim, neighbour) / guessed, 1.0);
      harm_factors_.try_emplace(programs_of(held.kind, victim, neighbour), 1).first->second *=
          std::pow(ratio, 0.8 * blame);
    }
    usual_harm_ *= std::pow(ratio, part_for_all_pairs);
  }
}

double mix_knowledge::risk_of(const mix& held, service_share last) const {
  if (const auto known = ways_.find(held);
      (known == ways_.end() || !known->second) &&
      std::ranges::any_of(failed_[last.service],
                          [&](const mix* each) { return covers(held, *each); })) {
    return HUGE_VAL;
  }
  double risk = 0;
  for (const service_share victim : held.shares) {
    if (judge_->asked().services[victim.service].rate && held.shares.size() > 1) {
      risk =
          std::max(risk, (1 + harm_in(held, victim)) / size_of(victim, held.kind).slowdown_at(1));
    }
  }
  return risk > 1 && std::ranges::any_of(passed_[last.service],
                                         [&](const mix* each) { return covers(*each, held); })
             ? 1
             : risk;
}

double mix_knowledge::effort_of(const mix& held) const {
  double window_s = 0;
  double effort_rate = 0;
  for (const service_share each : held.shares) {
    const share_size size = size_of(each, held.kind);
    window_s = std::max(window_s, size.window_s);
    effort_rate += size.effort_rate;
  }
  constexpr double most_of_one_prediction_s = 5;
  return std::min(window_s * effort_rate, most_of_one_prediction_s);
}

}  // namespace cotenant::analysis
