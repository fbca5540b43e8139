#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/lists.hpp"
#include "analysis/search/bisection.hpp"
#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

using tenant_list = std::vector<std::size_t>;
using candidate = std::optional<model::scenario>;

/// Candidates in which each protects some tenants more than the one before, and leaves the others
/// less. Few are tried, and it takes time to admit one, so each is made only when it is needed.
struct ladder {
  std::size_t steps = 0;
  std::function<candidate(std::size_t step)> at;
};

class sharing_search {
 public:
  sharing_search(const sharing_question& question, search& engine)
      : question_(&question),
        engine_(&engine),
        beneficiaries_(beneficiaries_of(question.starts.front())) {}

  /// An object serves one start.
  void search_from(model::scenario base) {
    const auto start = engine_->rating_of(base);
    if (!start) {
      return;
    }
    for (std::size_t index = 0; index < base.tenants.size(); ++index) {
      if (const tenant_settings& settings = base.tenants[index].settings; !settings.idle()) {
        (settings.paced() || settings.has_target() ? guarded_ : others_).push_back(index);
      }
    }
    if (!start->meets() && !can_meet_alone(base)) {
      engine_->rating_of(side_by_side(*engine_, base));
      return;
    }
    let_one_give_way(engine_->rating_of(base).value_or(*start));
    try_the_ways(base);
    constexpr int most_additions = 4;
    candidate more = base;
    for (int additions = 0; additions < most_additions && more && !best().rating.meets();
         ++additions) {
      const rating nearest = best().rating;
      more = with_more_replicas(*more, nearest);
      if (more) {
        try_the_ways(*more);
      }
      if (!best().rating.beats(nearest)) {
        break;
      }
    }
  }

 private:
  [[nodiscard]] const search::entry& best() const { return engine_->best(); }

  /// If every tenant has a rate or a target, the one with the most room is no longer guarded.
  void let_one_give_way(const rating& start) {
    if (others_.empty() && guarded_.size() > 1) {
      others_ = {std::ranges::max(guarded_, {}, [&](std::size_t index) {
        return std::pair{start.tenants[index].level, -start.tenants[index].strain.value_or(0)};
      })};
      std::erase(guarded_, others_.front());
    }
  }

  /// Whether each guarded tenant can meet its needs alone. Gives each the replicas that this takes.
  bool can_meet_alone(model::scenario& base) {
    for (const std::size_t index : guarded_) {
      const model::scenario alone = alone_of(base, index);
      const auto rated = engine_->rating_of(alone, /*observed=*/true);
      if (!rated) {
        continue;
      }
      widest_ = std::max(widest_, rated->tenants.front().width);
      const candidate enough =
          alone.tenants.front().settings.paced() ? fewest_replicas(*engine_, alone) : std::nullopt;
      if (enough) {
        base.tenants[index].settings.procs = enough->worker_count();
      } else if (!rated->meets() && !engine_->ran_out_of_time()) {
        engine_->note_skipped({question_->starts.size() > 1 ? skip_reason::short_alone_from_a_start
                                                            : skip_reason::short_even_alone,
                               base.tenants[index].name});
        return false;
      }
    }
    return true;
  }

  /// A tenant alone, and without MPS where possible, so that one baseline serves every way of
  /// sharing.
  [[nodiscard]] model::scenario plainly_alone(const model::scenario& company,
                                              std::size_t index) const {
    model::scenario alone = alone_of(company, index);
    if (engine_->rules().is_free(alone.tenants.front(), "sharing") && alone.worker_count() <= 1 &&
        !question_->has_site_share) {
      alone.common.sharing = sharing_mode::processes;
    }
    return alone;
  }

  /// Whether the best candidate meets all needs, and leaves the other tenants about their speed
  /// alone.
  bool is_good_enough() {
    if (!best().rating.meets() || engine_->rules().goal == tuning_goal::p99) {
      return false;
    }
    if (engine_->rules().goal == tuning_goal::fewest || beneficiaries_.empty()) {
      return true;
    }
    const double left = speed_left(best().rating);
    if (std::ranges::any_of(engine_->ranked(), [&](const search::entry* each) {
          return left < 0.97 * speed_left(each->rating);
        })) {
      return false;
    }
    rating ceiling = best().rating;
    for (const std::size_t index : beneficiaries_) {
      const auto alone = engine_->rating_of(plainly_alone(best().scenario(), index));
      if (!alone) {
        return false;
      }
      ceiling.tenants[index] = alone->tenants.front();
    }
    // A share far above 1 only shows that the window alone was disturbed.
    const double share = speed_left(best().rating) / speed_left(ceiling);
    const bool is_enough = share >= 0.97 && share <= 1.1;
    if (is_enough) {
      engine_->note_skipped({skip_reason::nothing_to_gain});
    }
    return is_enough;
  }

  void try_the_ways(const model::scenario& base) {
    engine_->rating_of(base);
    if (is_good_enough()) {
      return;
    }
    const candidate together = side_by_side(*engine_, base);
    if (!together) {
      engine_->note_skipped({skip_reason::needs_mps});
      return;
    }
    if (guarded_.empty() || others_.empty()) {
      engine_->rating_of(together);
      engine_->rating_of(
          engine_->changed(together, guarded_.empty() ? others_ : guarded_, {{"cus", "split"}}));
      return;
    }
    const candidate ranked = try_priorities(*together);
    const std::optional<double> taken = is_good_enough() ? std::nullopt : try_own_units(*together);
    if (!is_good_enough()) {
      try_shares(ranked, taken.value_or(0.5));
    }
  }

  /// Tries priorities, and returns the best candidate, on which the shares then build. Sharing
  /// without a priority is tried only if it might protect the guarded tenants too.
  candidate try_priorities(const model::scenario& together) {
    const bool has_stream_priorities = question_->device.backend != backend_kind::host;
    candidate ranked;
    std::optional<rating> nearest;
    const setting_changes high{{"stream-kind", "priority"}, {"priorities", "high"}};
    for (const candidate& each :
         {has_stream_priorities ? engine_->changed(together, guarded_, high) : std::nullopt,
          engine_->changed(together, others_, {{"mps-priority", "low"}})}) {
      if (const auto rated = engine_->rating_of(each);
          rated && (!nearest || rated->beats(*nearest))) {
        ranked = each;
        nearest = rated;
      }
    }
    if (!nearest || protects_guarded(*nearest)) {
      engine_->rating_of(together);
    }
    return ranked ? ranked : together;
  }

  /// The share of the device that it takes to protect the guarded tenants. Null if none does.
  std::optional<double> try_own_units(const model::scenario& together) {
    const int parts = 16 * question_->fineness;
    const device_info& device = question_->device;
    const int step = std::max(device.mask_granularity.value_or(1), device.mask_dies);
    int workers = 0;
    for (const std::size_t index : guarded_) {
      const tenant_settings& settings = together.tenants[index].settings;
      const auto devices = static_cast<int>(settings.devices.size());
      workers += (settings.procs + devices - 1) / devices;
    }
    const int units = question_->site_units.value_or(device.maskable_units);
    std::vector<int> counts;
    for (int part = 1; part < parts; ++part) {
      const int count = std::max(units * part / parts / workers / step, 1) * step;
      if (count * workers < units && (counts.empty() || count > counts.back())) {
        counts.push_back(count);
      }
    }
    // Units that the user has given stay as they are.
    const auto lacks_units = [&](std::size_t each) {
      return !together.tenants[each].settings.masked();
    };
    const auto ladder_for = [&](const candidate& from, const tenant_list& tenants,
                                std::size_t steps) {
      return ladder{steps, [&, from, tenants](std::size_t part) {
                      return engine_->changed(
                          engine_->changed(from, filtered(tenants, lacks_units),
                                           {{"cus", std::to_string(counts[part])}}),
                          filtered(others_, lacks_units), {{"cus", "rest"}});
                    }};
    };
    // Kernels that have as many units as thread blocks run about as they do alone.
    const double wanted = widest_.value_or(0.25 / workers) * device.units;
    const ladder for_all = ladder_for(together, guarded_, counts.size());
    const double most = 0.5 * question_->site_units.value_or(device.units) / workers;
    const auto guess =
        std::ranges::lower_bound(counts, std::min(wanted, most), std::less<double>{});
    const auto found = climb(for_all, guess - counts.begin());
    if (!found) {
      return std::nullopt;
    }
    if (guarded_.size() > 1) {
      // Each tenant may need fewer units than the neediest does.
      model::scenario refined = for_all.at(*found).value_or(together);
      for (const std::size_t index : guarded_) {
        const ladder own = ladder_for(refined, {index}, *found + 1);
        refined = own.at(climb(own, static_cast<std::ptrdiff_t>(*found) - 1).value_or(*found))
                      .value_or(refined);
      }
    }
    return static_cast<double>(counts[*found] * workers) / device.units;
  }

  void try_shares(const candidate& together, double taken) {
    const auto step = static_cast<std::size_t>(10 / question_->fineness);
    const auto limited = [&](std::size_t index) {
      return engine_->changed(together, others_,
                              {{"mps-percent", std::to_string(100 - ((index + 1) * step))}});
    };
    climb({(100 / step) - 1, limited}, std::lround(100 * taken / static_cast<double>(step)) - 1);
  }

  /// The first step that protects the guarded tenants.
  std::optional<std::size_t> climb(const ladder& candidates, std::ptrdiff_t guess) {
    if (engine_->rules().goal == tuning_goal::p99 && candidates.steps > 0) {
      engine_->rating_of(candidates.at(candidates.steps / 2));
      engine_->rating_of(candidates.at(candidates.steps - 1));
    }
    const auto protects = [&](double step) -> std::optional<bool> {
      const auto rated = engine_->rating_of(candidates.at(static_cast<std::size_t>(step)));
      if (!rated) {
        return false;
      }
      if (protects_guarded(*rated)) {
        return true;
      }
      // The later steps would leave the others still less.
      const bool leaves_less =
          best().rating.meets() && speed_left(*rated) <= speed_left(best().rating);
      return leaves_less ? std::nullopt : std::optional{false};
    };
    const auto first = static_cast<std::size_t>(
        bisect({.passing = static_cast<double>(candidates.steps), .failing = -1}, protects,
               {.guess = guess})
            .passing);
    return first < candidates.steps ? std::optional{first} : std::nullopt;
  }

  [[nodiscard]] bool protects_guarded(const rating& rated) const {
    return std::ranges::all_of(guarded_,
                               [&](std::size_t each) { return rated.tenants[each].meets(); });
  }

  [[nodiscard]] double speed_left(const rating& rated) const {
    return joint_speed(rated, beneficiaries_);
  }

  /// Null unless queueing may be why the neediest tenant falls short.
  [[nodiscard]] candidate with_more_replicas(const model::scenario& from,
                                             const rating& nearest) const {
    const std::size_t index = neediest_tenant(nearest);
    const tenant_settings& settings = from.tenants[index].settings;
    if (!settings.paced() || nearest.tenants[index].utilisation.value_or(1) < 0.2) {
      return std::nullopt;
    }
    const bool seeks_fewest = engine_->rules().goal == tuning_goal::fewest;
    const int procs = seeks_fewest ? settings.procs + 1 : 2 * settings.procs;
    return engine_->changed(from, {index}, {{"procs", std::to_string(procs)}});
  }

  const sharing_question* question_;
  search* engine_;
  tenant_list beneficiaries_;
  tenant_list guarded_;
  tenant_list others_;
  std::optional<double> widest_;  ///< The share of the device that a guarded tenant's kernels fill.
};

}  // namespace

std::optional<search_result> best_sharing(search& engine, const sharing_question& question) {
  const std::size_t tenants = question.starts.front().tenants.size();
  if (!engine.rating_of(question.starts.front(), /*observed=*/tenants == 1) &&
      engine.ranked().empty()) {
    return std::nullopt;
  }
  for (const model::scenario& start : question.starts) {
    if (tenants == 1) {
      fewest_replicas(engine, start);
    } else {
      sharing_search{question, engine}.search_from(start);
    }
  }
  return engine.finish(engine.best().scenario());
}

}  // namespace cotenant::analysis
