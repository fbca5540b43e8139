#include "analysis/search/placement/plan_judge.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"

namespace cotenant::analysis {

plan_judge::plan_judge(const fleet& asked, gpu_evaluator predict)
    : asked_(&asked), predict_(std::move(predict)), cautions_(asked.services.size(), 1) {}

gpu_figures plan_judge::figures_of(const gpu_plan& plan, double growth) {
  const std::pair key{plan, growth};
  std::unique_lock lock{guard_};
  if (!predicted_.contains(key)) {
    lock.unlock();
    const gpu_figures made = predict_(plan, growth);
    lock.lock();
    effort_us_ += predicted_.emplace(key, made).second ? std::llround(made.effort_s * 1e6) : 0;
  }
  gpu_figures figures = predicted_.at(key);
  if (const auto miss = missed_.find(plan); miss != missed_.end() && growth == 1) {
    figures.seats = miss->second.seats;
    return figures;
  }
  for (std::size_t index = 0; plan.seats.size() > 1 && index < figures.seats.size(); ++index) {
    seat_figures& own = figures.seats[index];
    own.strain *= cautions_[plan.seats[index].service];
    own.meets &= own.strain <= 1;
  }
  return figures;
}

bool plan_judge::has_enough_cpus(std::size_t kind, const gpu_figures& figures) const {
  constexpr double rounding = 1.02;  // a thread that spins is measured at a little over one core
  return sum_of(figures.seats, &seat_figures::cores) <=
         rounding * asked_->kinds[kind].cpus.value_or(HUGE_VAL);
}

bool plan_judge::passes(const gpu_plan& plan) {
  if (!is_allowed(*asked_, plan)) {
    return false;
  }
  const gpu_figures figures = figures_of(plan);
  return !figures.seats.empty() && std::ranges::all_of(figures.seats, &seat_figures::meets) &&
         has_enough_cpus(plan.kind, figures);
}

void plan_judge::note_pass(const gpu_plan& plan) {
  if (is_allowed(*asked_, plan) && !missed_.contains(plan) &&
      has_enough_cpus(plan.kind, figures_of(plan))) {
    proven_[plan.mix()] = plan;
  }
}

void plan_judge::note_miss(const gpu_plan& plan, const gpu_figures& measured) {
  // An overloaded window's latency says more of its length than of the error.
  constexpr double most_strain = 3;
  constexpr double margin = 1.1;
  const gpu_figures predicted = figures_of(plan);
  for (std::size_t index = 0; index < predicted.seats.size(); ++index) {
    if (const seat_figures& own = measured.seats[index]; own.is_likely_to_miss()) {
      const double error =
          std::min(own.strain, most_strain) / std::max(predicted.seats[index].strain, 1e-3);
      cautions_[plan.seats[index].service] *= margin * std::max(error, 1.0);
    }
  }
  missed_[plan] = measured;
  proven_.erase(plan.mix());
}

const gpu_plan* plan_judge::proven_for(const mix& held) const {
  const auto found = proven_.find(held);
  return found != proven_.end() ? &found->second : nullptr;
}

}  // namespace cotenant::analysis
