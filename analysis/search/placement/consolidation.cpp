#include "analysis/search/placement/consolidation.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <span>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t shares_in_a_group = 16;
constexpr std::size_t groups_at_once = 8;
constexpr double effort_of_a_step_s = 4e-6;

/// The repacking of one group of GPUs.
struct attempt {
  std::vector<slot> before;
  std::vector<slot> passed;
  std::vector<slot> open;  ///< Their shares have yet to be packed into mixes that pass.
  bool has_failed = false;
};

std::size_t loose_shares(const slot& gpu) { return gpu.held.shares.size() - gpu.pinned.size(); }

class consolidation {
 public:
  consolidation(plan_judge& judge, const fleet_sizes& sizes, mix_knowledge& known,
                std::vector<slot> gpus, double effort_s)
      : judge_(&judge),
        sizes_(&sizes),
        known_(&known),
        gpus_(std::move(gpus)),
        effort_left_s_(judge.effort_s() + effort_s),
        // One prediction must not take the time of many services.
        limits_{.effort_s = effort_s / std::max(sum_of(gpus_, loose_shares), 1.0)} {}

  std::vector<slot> run() {
    constexpr int most_idle_passes = 12;
    for (const double risk : {0.9, 1.0, 1.15, 1.4, 2.0, DBL_MAX}) {
      limits_.risk = risk;
      for (int idle = 0; idle < most_idle_passes && has_effort_left();) {
        const auto groups = grouped();
        const bool has_tried = pass_over(groups);
        // One group holds everything, so another pass would be the same.
        const int stride = groups.size() == 1 ? most_idle_passes : 1;
        idle += has_tried && groups.size() == 1 ? 0 : stride;
      }
    }
    return gpus_;
  }

 private:
  [[nodiscard]] const fleet& asked() const { return judge_->asked(); }
  [[nodiscard]] bool has_effort_left() const { return judge_->effort_s() < effort_left_s_; }
  [[nodiscard]] double draw() { return static_cast<double>(random_()) / std::mt19937::max(); }

  /// By turns: GPUs whose services have like rates, since those are cheap to predict together; and
  /// those with the most room.
  [[nodiscard]] double order_of(const slot& gpu) {
    if (passes_ % 3 == 2) {
      return known_->risk_of(gpu.held, gpu.held.shares.front()) + (0.3 * draw());
    }
    double window_s = 1e-3;
    for (const service_share each : gpu.held.shares) {
      window_s =
          std::max(window_s, sizes_->of(each, gpu.held.kind).value_or(share_size{}).window_s);
    }
    return std::log(window_s) + ((passes_ % 3 == 0 ? 0.5 : 2) * draw());
  }

  [[nodiscard]] std::vector<std::vector<slot>> grouped() {
    std::multimap<double, slot> ordered;
    for (const slot& each : gpus_) {
      ordered.emplace(order_of(each), each);
    }
    ++passes_;
    std::vector<std::vector<slot>> groups(1);
    for (const auto& [order, gpu] : ordered) {
      if (groups.back().size() > 2 &&
          static_cast<std::size_t>(sum_of(groups.back(), loose_shares)) + loose_shares(gpu) >
              shares_in_a_group) {
        groups.emplace_back();
      }
      groups.back().push_back(gpu);
    }
    return groups;
  }

  /// False if it found nothing to predict.
  bool pass_over(const std::vector<std::vector<slot>>& groups) {
    limits_.steps = groups.size() == 1 ? 20'000 : 600;
    counts_ = counts_of(asked(), gpus_);
    gpus_.clear();
    bool has_tried = false;
    for (std::size_t first = 0; first < groups.size(); first += groups_at_once) {
      std::vector<attempt> wave = mapped(
          std::span{groups}.subspan(first, std::min(groups_at_once, groups.size() - first)),
          [](const std::vector<slot>& group) { return attempt{.before = group, .open = group}; });
      // The first pass is always finished, or some services would never share.
      while ((passes_ == 1 || has_effort_left()) && advance(wave)) {
        has_tried = true;
      }
      for (const attempt& each : wave) {
        finish(each);
      }
    }
    return has_tried;
  }

  /// The prices for a group's GPUs, beside all others.
  [[nodiscard]] price_list prices_for(const attempt& own, const std::vector<slot>& added) const {
    std::vector<int> in_use = counts_;
    for (const slot& each : own.before) {
      --in_use[each.held.kind];
    }
    for (const slot& each : added) {
      ++in_use[each.held.kind];
    }
    return price_list{asked(), in_use};
  }

  /// Repacks what is open, and predicts it. False if nothing was left to try.
  bool advance(std::vector<attempt>& wave) {
    std::vector<mix> proposed;
    for (attempt& each : wave) {
      if (each.has_failed || each.open.empty()) {
        continue;
      }
      const price_list whole = prices_for(each, {});
      limits_.price = whole.of(each.before) - whole.of(each.passed) - (whole.of_a_share() / 2);
      const packing found =
          repack(asked(), *sizes_, *known_, prices_for(each, each.passed), each.open, limits_);
      effort_left_s_ -= effort_of_a_step_s * found.steps;
      each.has_failed = !found.gpus;
      if (found.gpus) {
        each.open = *found.gpus;
        append(proposed, mapped(each.open, &slot::held));
      }
    }
    known_->settle(proposed);
    for (attempt& each : wave) {
      if (!each.has_failed) {
        const auto passes = [&](const slot& gpu) { return known_->way_of(gpu.held).has_value(); };
        append(each.passed, filtered(each.open, passes));
        std::erase_if(each.open, passes);
      }
    }
    return !proposed.empty();
  }

  /// Another group may have taken the last GPUs of a kind meanwhile.
  void finish(const attempt& own) {
    const price_list prices = prices_for(own, {});
    const bool gains = own.open.empty() && prices.of(own.passed) < prices.of(own.before);
    const std::vector<slot>& kept = gains ? own.passed : own.before;
    for (const slot& each : own.before) {
      --counts_[each.held.kind];
    }
    for (const slot& each : kept) {
      ++counts_[each.held.kind];
    }
    append(gpus_, kept);
  }

  plan_judge* judge_;
  const fleet_sizes* sizes_;
  mix_knowledge* known_;
  std::vector<slot> gpus_;
  std::vector<int> counts_;
  double effort_left_s_;  ///< The judge's effort at which the search ends.
  packing_limits limits_;
  int passes_ = 0;
  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it must repeat
  std::mt19937 random_{1};
};

}  // namespace

std::vector<slot> consolidate(plan_judge& judge, const fleet_sizes& sizes, mix_knowledge& known,
                              std::vector<slot> gpus, double effort_s) {
  return consolidation{judge, sizes, known, std::move(gpus), effort_s}.run();
}

}  // namespace cotenant::analysis
