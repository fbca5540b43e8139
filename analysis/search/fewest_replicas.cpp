#include "analysis/search/fewest_replicas.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::launcher {
namespace {

constexpr int most_replicas = 64;

/// Counts of replicas under one way of sharing.
class replica_counts {
 public:
  replica_counts(candidate_book& book, model::scenario base)
      : book_(&book), base_(std::move(base)) {}

  /// It doubles the count while that helps. Each doubling is measured first, so that its processes
  /// can serve the counts below it.
  std::optional<model::scenario> fewest_between(int least, int most) {
    std::optional<analysis::score> previous;
    for (int low = least, high = std::min(2 * least, most); low <= most;
         low = high + 1, high = std::min(2 * high, most)) {
      const auto top = book_->score_of(with(high));
      if (top && top->meets()) {
        return with(bisect(low, high));
      }
      // Too many can miss a target that fewer meet.
      if (const auto found = !top || top->level != analysis::attainment::overloaded
                                 ? scan(low, high)
                                 : std::nullopt) {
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
    return book_->changed(base_, {0}, {{"procs", std::to_string(replicas)}});
  }

  bool meets(int replicas) {
    return book_->score_of(with(replicas)).value_or(analysis::score{}).meets();
  }

  int bisect(int low, int high) {
    while (low < high) {
      if (const int middle = (low + high) / 2; meets(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return high;
  }

  std::optional<int> scan(int low, int high) {
    const int step = std::max((high - low) / 4, 1);
    for (int replicas = low; replicas < high; replicas += step) {
      if (meets(replicas)) {
        return bisect(std::max(replicas - step + 1, low), replicas);
      }
    }
    return std::nullopt;
  }

  candidate_book* book_;
  model::scenario base_;
};

bool takes_turns(const model::scenario& scenario) {
  return scenario.common.sharing == sharing_mode::processes &&
         std::ranges::any_of(scenario.tenants, [](const tenant& each) {
           return each.settings.backend == backend_kind::cuda;
         });
}

}  // namespace

std::optional<model::scenario> side_by_side(const candidate_book& book,
                                            const model::scenario& from) {
  return takes_turns(from) ? book.changed(from, {0}, {{"sharing", "mps"}}) : from;
}

std::optional<model::scenario> fewest_replicas(candidate_book& book, const model::scenario& start) {
  const auto first = book.score_of(start, /*observed=*/true);
  if (!first || first->meets()) {
    return first ? std::optional{start} : std::nullopt;
  }
  const tenant_settings& settings = start.tenants.front().settings;
  const auto together = side_by_side(book, start);
  const std::string& name = start.tenants.front().name;
  if (!book.is_free(start.tenants.front(), "procs")) {
    return settings.procs > 1 && book.score_of(together).value_or(analysis::score{}).meets()
               ? together
               : std::nullopt;
  }
  const analysis::tenant_score& one = first->tenants.front();
  if (settings.slo_p99 && one.service_ms > to_seconds(*settings.slo_p99) * 1e3) {
    book.note_skipped({skip_reason::query_exceeds_target, name});
    return std::nullopt;
  }
  // A little under its load, which one short window may overstate.
  const int least = static_cast<int>(
      std::clamp(std::ceil(0.9 * one.utilisation.value_or(0)), 2.0, double{most_replicas}));
  if (least > 2) {
    book.note_skipped({skip_reason::rate_needs_more, name, one.utilisation.value_or(0), least});
  }
  auto best = together ? replica_counts{book, *together}.fewest_between(least, most_replicas)
                       : std::nullopt;
  if (!takes_turns(start)) {
    return best;
  }
  if (const double busy = one.kernel_ms.value_or(0) / 1e3 * settings.fixed_rate().value_or(0) /
                          static_cast<double>(settings.devices.size());
      busy > 1 && together) {
    book.note_skipped({skip_reason::kernels_fill_the_time, name, busy});
    return best;
  }
  const auto in_turns = replica_counts{book, start}.fewest_between(
      least, best ? best->worker_count() - 1 : most_replicas);
  return in_turns ? in_turns : best;
}

}  // namespace cotenant::launcher
