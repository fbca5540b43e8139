#include <algorithm>
#include <cmath>

#include "analysis/search/bisection.hpp"
#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

constexpr int most_replicas = 64;

/// Counts of replicas under one way of sharing.
class replica_counts {
 public:
  replica_counts(search& engine, model::scenario base) : engine_(&engine), base_(std::move(base)) {}

  /// Doubles the count while that helps. The top of each range is measured first, so that its
  /// processes can be used again for the counts below it.
  std::optional<model::scenario> fewest_between(int least, int most) {
    std::optional<rating> previous;
    for (int low = least, high = std::min(2 * least, most); low <= most;
         low = high + 1, high = std::min(2 * high, most)) {
      const auto top = engine_->rating_of(with(high));
      if (top && top->meets()) {
        return with(fewest_of(low, high));
      }
      // Too many can miss a target that fewer meet.
      if (const auto found =
              !top || top->level != attainment::overloaded ? scan(low, high) : std::nullopt) {
        return with(*found);
      }
      if (!top ||
          (previous && !top->beats({.level = previous->level, .merit = 1.1 * previous->merit}))) {
        break;
      }
      previous = top;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<model::scenario> with(int replicas) const {
    return engine_->changed(base_, {0}, {{"procs", std::to_string(replicas)}});
  }

  bool meets(int replicas) { return engine_->rating_of(with(replicas)).value_or(rating{}).meets(); }

  /// The fewest from `low` to `high`, which meets the targets.
  int fewest_of(int low, int high) {
    return static_cast<int>(
        bisect({.passing = 1.0 * high, .failing = low - 1.0}, [&](double replicas) {
          return meets(static_cast<int>(replicas));
        }).passing);
  }

  std::optional<int> scan(int low, int high) {
    const int step = std::max((high - low) / 4, 1);
    for (int replicas = low; replicas < high; replicas += step) {
      if (meets(replicas)) {
        return fewest_of(std::max(replicas - step + 1, low), replicas);
      }
    }
    return std::nullopt;
  }

  search* engine_;
  model::scenario base_;
};

bool takes_turns(const model::scenario& scenario) {
  return scenario.common.sharing == sharing_mode::processes &&
         std::ranges::any_of(scenario.tenants, [](const tenant& each) {
           return each.settings.backend == backend_kind::cuda;
         });
}

}  // namespace

std::optional<model::scenario> side_by_side(const search& engine, const model::scenario& from) {
  return takes_turns(from) ? engine.changed(from, {0}, {{"sharing", "mps"}}) : from;
}

std::optional<model::scenario> fewest_replicas(search& engine, const model::scenario& start) {
  const auto first = engine.rating_of(start, /*observed=*/true);
  if (!first || first->meets()) {
    return first ? std::optional{start} : std::nullopt;
  }
  const tenant_settings& settings = start.tenants.front().settings;
  const auto together = side_by_side(engine, start);
  const std::string& name = start.tenants.front().name;
  if (!engine.rules().is_free(start.tenants.front(), "procs")) {
    return settings.procs > 1 && engine.rating_of(together).value_or(rating{}).meets()
               ? together
               : std::nullopt;
  }
  const tenant_rating& one = first->tenants.front();
  if (settings.slo_p99 && one.service_ms > to_seconds(*settings.slo_p99) * 1e3) {
    engine.note_skipped({skip_reason::query_exceeds_target, name});
    return std::nullopt;
  }
  // The least count is a little under one replica's load, which a short window may overstate.
  const int least = static_cast<int>(
      std::clamp(std::ceil(0.9 * one.utilisation.value_or(0)), 2.0, double{most_replicas}));
  if (least > 2) {
    engine.note_skipped({skip_reason::rate_needs_more, name, one.utilisation.value_or(0), least});
  }
  auto best = together ? replica_counts{engine, *together}.fewest_between(least, most_replicas)
                       : std::nullopt;
  if (!takes_turns(start)) {
    return best;
  }
  if (const double busy = one.kernel_ms.value_or(0) / 1e3 * settings.fixed_rate().value_or(0) /
                          static_cast<double>(settings.devices.size());
      busy > 1 && together) {
    engine.note_skipped({skip_reason::kernels_fill_the_time, name, busy});
    return best;
  }
  const auto in_turns = replica_counts{engine, start}.fewest_between(
      least, best ? best->worker_count() - 1 : most_replicas);
  return in_turns ? in_turns : best;
}

}  // namespace cotenant::analysis
