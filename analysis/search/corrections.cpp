#include "analysis/search/corrections.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "analysis/lists.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

auto way_of_sharing(const model::scenario& scenario) {
  return std::tuple{
      scenario.common.sharing,
      std::ranges::any_of(scenario.tenants, &tenant_settings::masked, &tenant::settings),
      std::ranges::any_of(scenario.tenants,
                          [](const tenant& each) { return each.settings.mps_percent < 100; })};
}

// A greater error belongs to the one candidate that showed it.
constexpr double greatest_shared_error = 2;

struct tenant_figures {
  target_verdict tightest;
  std::optional<double> median_ms;
  std::optional<double> slowest_ms;
};

tenant_figures figures_of(const tenant_summary& stats) {
  tenant_figures made{.median_ms = stats.latency.quantile_ms(0.5),
                      .slowest_ms = stats.latency.quantile_ms(1)};
  if (!stats.targets.empty()) {
    made.tightest =
        std::ranges::max(stats.targets | std::views::values, {}, &target_verdict::strain);
  }
  return made;
}

/// Each tenant's figures, as if these trials had been measured.
std::vector<tenant_figures> as_if_measured(const model::scenario& scenario,
                                           std::vector<trial> trials) {
  for (trial& each : trials) {
    each.predicted.clear();
  }
  const point tried{.scenario = scenario, .trials = std::move(trials)};
  const machine_info anywhere;
  return mapped(summarise(tried, anywhere).tenants, figures_of);
}

/// 1 if either is unknown.
double known_ratio(std::optional<double> one, std::optional<double> other) {
  return one > 0.0 && other > 0.0 ? one.value_or(1) / other.value_or(1) : 1;
}

/// The factor by which a strain must stay below 1 for about five fresh runs in six to show that.
double room_to_confirm(double spread_of_a_second, double greatest_spread, nanoseconds fresh_time) {
  // Slow queries come in bursts, which a simulated window does not record.
  constexpr double clustering = 2;
  constexpr double error_of_correction = 0.04;
  const double spread = std::min(
      spread_of_a_second * std::sqrt(clustering / to_seconds(fresh_time)), greatest_spread);
  return std::exp(spread + std::hypot(spread / 2, error_of_correction));
}

}  // namespace

bool corrections::simulate_at_length(const model::scenario& candidate) {
  const auto [own, is_new] = long_runs_.try_emplace(workloads::identity_without_window(candidate));
  if (!is_new) {
    return false;
  }
  const std::vector<trial> windows = predictions_->run_at_length(candidate);
  const auto count = static_cast<double>(windows.size());
  for (const trial& window : windows) {
    const auto figures = as_if_measured(candidate, {window});
    for (std::size_t index = 0; index < figures.size(); ++index) {
      const auto& [tightest, median_ms, slowest_ms] = figures[index];
      long_run& mean = own->second[candidate.tenants[index].name];
      mean.strain += tightest.strain.value_or(0) / count;
      mean.spread_of_a_second += tightest.spread().value_or(0) * std::sqrt(window.window_s) / count;
      mean.greatest_spread += std::log(known_ratio(slowest_ms, median_ms)) / count;
    }
  }
  const auto rough = as_if_measured(candidate, {predictions_->run(candidate, search_draw)});
  for (std::size_t index = 0; index < rough.size(); ++index) {
    long_run& mean = own->second[candidate.tenants[index].name];
    mean.luck = known_ratio(rough[index].tightest.strain, mean.strain);
  }
  last_long_run_ = own->second;
  return true;
}

bool corrections::learn_from(const point_summary& measured) {
  constexpr double surprise = 1.25;
  // A program that is so much faster has more capacity too, which is not corrected.
  constexpr double much_faster = 2;
  const model::scenario& candidate = measured.scenario();
  const auto real = mapped(measured.tenants, figures_of);
  const auto alike = as_if_measured(candidate, mapped(measured.trials, [&](const trial* each) {
                                      return predictions_->run_like(candidate, *each);
                                    }));
  simulate_at_length(candidate);

  bool meets = std::ranges::none_of(measured.tenants, &tenant_summary::falls_behind);
  lesson learnt{.candidate = candidate, .is_beyond_correction = !meets};
  for (std::size_t index = 0; index < candidate.tenants.size(); ++index) {
    const std::string& name = candidate.tenants[index].name;
    const double error = known_ratio(real[index].tightest.strain, alike[index].tightest.strain);
    const double unexpected = error / error_for(candidate, name);
    learnt.was_surprise |= std::max(unexpected, 1 / unexpected) > surprise;
    meets &= error * long_run_for(candidate, name).strain <= 1;
    learnt.errors[name] = error;
    learnt.is_beyond_correction |=
        known_ratio(alike[index].median_ms, real[index].median_ms) > much_faster;
  }
  lessons_.push_back(std::move(learnt));
  return meets;
}

bool corrections::hold_for(const model::scenario& candidate) const {
  const lesson* const like = last_like(candidate);
  return like != nullptr && !like->is_beyond_correction &&
         (!like->was_surprise || workloads::differ_only_in_window(like->candidate, candidate));
}

double corrections::factor_for(const model::scenario& candidate, const std::string& tenant,
                               nanoseconds fresh_time) const {
  const long_run own = long_run_for(candidate, tenant);
  return error_for(candidate, tenant) / own.luck *
         room_to_confirm(own.spread_of_a_second, own.greatest_spread, fresh_time);
}

/// The candidate's own last lesson, or else the last of its way of sharing.
const corrections::lesson* corrections::last_like(const model::scenario& candidate) const {
  const lesson* own = nullptr;
  const lesson* alike = nullptr;
  for (const lesson& each : lessons_) {
    own = workloads::differ_only_in_window(each.candidate, candidate) ? &each : own;
    alike = way_of_sharing(each.candidate) == way_of_sharing(candidate) ? &each : alike;
  }
  return own != nullptr ? own : alike;
}

double corrections::error_for(const model::scenario& candidate, const std::string& tenant) const {
  if (lessons_.empty()) {
    return 1;
  }
  const lesson* const like = last_like(candidate);
  const lesson& nearest = like != nullptr ? *like : lessons_.back();
  const double error = nearest.errors.at(tenant);
  return workloads::differ_only_in_window(nearest.candidate, candidate)
             ? error
             : std::clamp(error, 1 / greatest_shared_error, greatest_shared_error);
}

corrections::long_run corrections::long_run_for(const model::scenario& candidate,
                                                const std::string& tenant) const {
  const auto own = long_runs_.find(workloads::identity_without_window(candidate));
  const auto& tenants = own != long_runs_.end() ? own->second : last_long_run_;
  return tenants.empty() ? long_run{} : tenants.at(tenant);
}

}  // namespace cotenant::analysis
