// The search for a placement, over an evaluator whose answers are known.

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/lists.hpp"
#include "analysis/search/placement/breaking_points.hpp"
#include "analysis/search/placement/cheapest_placement.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using analysis::gpu_plan;
using analysis::mix;

/// A fleet of M/M/1 queues. Each slows down with its neighbours' loads, by a factor for each pair.
struct toy_fleet : analysis::fleet {
  struct queue {
    double load = 0.1;   ///< On the first kind.
    double target = 20;  ///< In times of a query.
  };

  std::vector<queue> queues;
  std::vector<double> speeds;
  std::map<std::pair<std::size_t, std::size_t>, double> harms;

  void add_kind(double speed, double price, std::optional<int> count = std::nullopt) {
    kinds.push_back({{std::to_string(kinds.size()), count, price}, 100, 1, {.masks = false}});
    speeds.push_back(speed);
  }

  analysis::service& add(queue own, double bytes = 1) {
    queues.push_back(own);
    return services.emplace_back(
        analysis::service{.name = std::to_string(services.size()),
                          .rate = 100,
                          .forms = {kinds.size(), analysis::service_form{services.size(), bytes}}});
  }

  [[nodiscard]] double load_of(analysis::service_share part, std::size_t kind) const {
    return queues[part.service].load / services[part.service].needed_of(part.of) / speeds[kind];
  }

  [[nodiscard]] analysis::gpu_figures figures_of(const gpu_plan& plan, double growth) const {
    analysis::gpu_figures figures{.window_s = 1, .effort_s = 0.01};
    for (const analysis::seat& own : plan.seats) {
      double slowdown = 1;
      for (const analysis::seat& other : plan.seats) {
        const auto known = harms.find({own.service, other.service});
        const double way =
            plan.under_mps ? std::pow(1.5, int{own.low_priority} - int{other.low_priority}) : 1.6;
        slowdown += &own == &other ? 0
                                   : way * (known != harms.end() ? known->second : 2) * growth *
                                         load_of(other, plan.kind);
      }
      const double load = growth * load_of(own, plan.kind);
      const double p99 =
          std::log(100) * slowdown / speeds[plan.kind] / std::max(1 - (load * slowdown), 1e-3);
      const double strain = p99 / queues[own.service].target;
      figures.seats.push_back({.meets = strain <= 1,
                               .strain = strain,
                               .likely_strain = strain,
                               .utilisation = load * slowdown,
                               .cores = 1,
                               .load = load});
      figures.demands[0] += load;
    }
    figures.seats.front().meets &= figures.demands[0] <= 1;
    return figures;
  }

  [[nodiscard]] bool passes(const gpu_plan& plan) const {
    double bytes = 0;
    for (const analysis::seat& own : plan.seats) {
      const analysis::service& asked = services[own.service];
      bytes += own.procs * asked.forms[plan.kind].value_or(analysis::service_form{}).bytes;
      if (std::ranges::any_of(plan.seats, [&](const analysis::seat& other) {
            return &other != &own && (asked.alone || other.service == own.service ||
                                      asked.apart_from.contains(other.service));
          })) {
        return false;
      }
    }
    return bytes <= 100 &&
           std::ranges::all_of(figures_of(plan, 1).seats, &analysis::seat_figures::meets);
  }

  [[nodiscard]] analysis::plan_judge judge() const {
    return {*this, std::bind_front(&toy_fleet::figures_of, this)};
  }

  [[nodiscard]] analysis::found_placement placed(
      const std::vector<analysis::numbered_plan>& earlier = {}) const {
    analysis::plan_judge fresh = judge();
    return analysis::cheapest_placement(fresh, earlier);
  }
};

toy_fleet seeded_fleet(unsigned seed) {
  std::mt19937 random{seed};
  const auto between = [&](double low, double high) {
    return low + ((high - low) * static_cast<double>(random()) / std::mt19937::max());
  };
  toy_fleet made;
  made.add_kind(1, 3);
  if (seed % 3 == 0) {
    made.add_kind(0.6, 2);
  }
  const std::size_t count = 4 + (seed % 4);
  for (std::size_t index = 0; index < count; ++index) {
    analysis::service& added = made.add({between(0.03, 0.4), between(9, 40)}, between(5, 45));
    added.spread = random() % 8 == 0;
    added.alone = random() % 20 == 0;
    if (index > 0 && random() % 6 == 0) {
      added.apart_from.insert(random() % index);
    }
    for (std::size_t other = 0; other < count; ++other) {
      made.harms[{index, other}] = between(0.5, 4);
    }
  }
  return made;
}

/// Tries every service in its fewest shares and in one more, on every GPU, under every assignment
/// of priorities. It shares no code with the search.
// NOLINTBEGIN(misc-no-recursion)
struct exhaustive_search {
  const toy_fleet* asked;
  double best_cost = HUGE_VAL;
  std::size_t best_count = 0;
  std::vector<mix> open;
  std::map<mix, bool> known;

  bool can_pass(const mix& held) {
    const auto [entry, is_new] = known.emplace(held, false);
    for (unsigned lows = 0; is_new && !entry->second && lows < 1U << held.shares.size(); ++lows) {
      gpu_plan plan{held.kind, true};
      for (const analysis::service_share each : held.shares) {
        plan.seats.push_back({each, 1, ((lows >> plan.seats.size()) & 1U) != 0});
      }
      entry->second = asked->passes(plan);
    }
    return entry->second;
  }

  void place_service(std::size_t service, double cost) {
    if (service == asked->services.size()) {
      best_cost = cost;
      best_count = open.size();
      return;
    }
    for (const int more : {0, 1}) {
      const int shares = asked->services[service].fewest_shares() + more;
      place_shares({service, shares}, shares, 0, cost);
    }
  }

  void place_shares(analysis::service_share part, int left, std::size_t first, double cost) {
    if (cost >= best_cost) {
      return;
    }
    if (left == 0) {
      place_service(part.service + 1, cost);
      return;
    }
    for (std::size_t index = first; index < open.size(); ++index) {
      const mix before = open[index];
      open[index].shares.push_back(part);
      if (can_pass(open[index])) {
        place_shares(part, left - 1, index + 1, cost);
      }
      open[index] = before;
    }
    for (std::size_t kind = 0; kind < asked->kinds.size(); ++kind) {
      open.push_back({kind, {part}});
      if (can_pass(open.back())) {
        place_shares(part, left - 1, open.size(), cost + asked->kinds[kind].price.value_or(0));
      }
      open.pop_back();
    }
  }
};
// NOLINTEND(misc-no-recursion)

/// Every GPU passes, and every service that is placed has all its shares.
void check_sound(const toy_fleet& asked, const analysis::found_placement& found) {
  std::map<analysis::service_share, int> shares;
  for (const auto& [number, plan] : found.gpus) {
    CHECK(asked.passes(plan));
    for (const analysis::seat& each : plan.seats) {
      ++shares[each];
    }
  }
  CHECK(shares.size() + found.unplaced.size() == asked.services.size());
  for (const auto& [part, count] : shares) {
    CHECK(count == part.of);
    CHECK(count >= asked.services[part.service].fewest_shares());
  }
}

TEST_CASE("small fleets cost what an exhaustive search finds") {
  int as_cheap = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const toy_fleet asked = seeded_fleet(seed);
    const analysis::found_placement found = asked.placed();
    check_sound(asked, found);
    REQUIRE(found.unplaced.empty());
    exhaustive_search all{&asked};
    all.place_service(0, 0);
    const double cost = analysis::sum_of(found.gpus, [&](const analysis::numbered_plan& each) {
      return asked.kinds[each.plan.kind].price.value_or(0);
    });
    as_cheap += cost <= all.best_cost ? 1 : 0;
    CHECK(cost <= all.best_cost + 3);
    CHECK(std::cmp_less_equal(found.lower_bound, all.best_count));
  }
  CHECK(as_cheap >= 196);
}

toy_fleet light_fleet(int services, std::optional<int> count = std::nullopt) {
  toy_fleet made;
  made.add_kind(1, 1, count);
  for (int index = 0; index < services; ++index) {
    made.add({0.1, 12}, 30);
  }
  return made;
}

TEST_CASE("memory and CPUs limit what shares a GPU") {
  toy_fleet asked = light_fleet(6);
  CHECK(asked.placed().gpus.size() == 2);
  CHECK(asked.placed().lower_bound == 2);
  CHECK(asked.placed().dedicated_counts == std::vector{6});
  asked.kinds[0].cpus = 2;
  CHECK(asked.placed().gpus.size() == 3);
}

TEST_CASE("a heavy service is divided, and a spread one survives the loss of a GPU") {
  toy_fleet asked = light_fleet(0);
  // Within 10 times of a query, a GPU bears a load of 1 - 4.6 / 10.
  asked.add({2, 10});
  CHECK(asked.placed().gpus.size() == 4);
  asked.services[0].spread = true;
  CHECK(asked.placed().gpus.size() == 5);
}

TEST_CASE("what cannot be placed is named with its cause, and the rest is placed") {
  toy_fleet asked = light_fleet(1);
  asked.add({0.1, 2.3});
  asked.add({0.1, 20}, 101);
  const analysis::found_placement found = asked.placed();
  check_sound(asked, found);
  REQUIRE(found.unplaced.size() == 2);
  CHECK(found.unplaced[0].cause == unplaced_cause::too_slow);
  CHECK(found.unplaced[0].needs == Approx(2).margin(0.03));
  CHECK(found.unplaced[1].cause == unplaced_cause::memory);

  const analysis::found_placement short_of_gpus = light_fleet(7, 2).placed();
  CHECK(short_of_gpus.gpus.size() == 2);
  REQUIRE(short_of_gpus.unplaced.size() == 1);
  CHECK((short_of_gpus.unplaced[0].needs == 3 && short_of_gpus.unplaced[0].has == 2));
}

TEST_CASE("a service that cannot fit does not take the place of one that can") {
  toy_fleet asked = light_fleet(1, 2);
  asked.add({2, 10}).alone = true;
  const analysis::found_placement found = asked.placed();
  check_sound(asked, found);
  CHECK((found.gpus.size() == 1 && found.unplaced.at(0).name == "1"));
}

TEST_CASE("when the GPUs run out, only the emptiest one's replicas move") {
  toy_fleet asked = light_fleet(9, 4);
  const auto gpu = [](int number, const std::vector<std::size_t>& services) {
    return analysis::numbered_plan{number,
                                   {.seats = analysis::mapped(services, [](std::size_t each) {
                                      return analysis::seat{{each}};
                                    })}};
  };
  const std::vector earlier{gpu(1, {0, 4, 8}), gpu(2, {1, 5, 7}), gpu(3, {2, 6}), gpu(4, {3})};
  asked.add({0.1, 12}).alone = true;
  const analysis::found_placement found = asked.placed(earlier);
  check_sound(asked, found);
  CHECK((found.unplaced.empty() && analysis::moved_replicas(earlier, found.gpus) == 1));
}

TEST_CASE("a measured pass counts neither against a miss nor against the fleet's rules") {
  toy_fleet asked = light_fleet(2);
  const gpu_plan under_mps{0, true, {{{0}}, {{1}}}};
  analysis::plan_judge judge = asked.judge();
  judge.note_pass(under_mps);
  CHECK(judge.proven_for(under_mps.mix()) != nullptr);
  judge.note_miss(under_mps, {.seats = {{}, {}}});
  judge.note_pass(under_mps);
  CHECK(judge.proven_for(under_mps.mix()) == nullptr);

  asked.kinds[0].can.mps = false;
  analysis::plan_judge without_mps = asked.judge();
  without_mps.note_pass(under_mps);
  CHECK_FALSE(
      analysis::cheapest_placement(without_mps, {{1, under_mps}}).gpus.at(0).plan.under_mps);
}

TEST_CASE(
    "traces service_share a GPU only if they are divided alike, and replicas have to fit in "
    "memory") {
  toy_fleet asked = light_fleet(2);
  asked.services[0].has_trace = asked.services[1].has_trace = true;
  CHECK(analysis::may_join(asked, {0, {{0, 2}}}, {1, 2}));
  CHECK_FALSE(analysis::may_join(asked, {0, {{0, 1}}}, {1, 2}));
  CHECK(analysis::is_allowed(asked, {.seats = {{{0}, 3}}}));
  CHECK_FALSE(analysis::is_allowed(asked, {.seats = {{{0}, 4}}}));
}

TEST_CASE("a dearer kind is used only once the cheaper one has run out") {
  toy_fleet asked = light_fleet(0, 2);
  asked.add_kind(1, 5);
  for (int index = 0; index < 9; ++index) {
    asked.add({0.1, 12}, 30);
  }
  const auto kinds =
      analysis::mapped(asked.placed().gpus, [](const auto& each) { return each.plan.kind; });
  CHECK((kinds.size() == 3 && std::ranges::count(kinds, 0U) == 2));
}

TEST_CASE("an earlier placement loses only the replicas that have to move") {
  toy_fleet asked = light_fleet(8);
  const auto earlier = asked.placed().gpus;
  asked.add({0.1, 12}, 30);
  const analysis::found_placement joined = asked.placed(earlier);
  check_sound(asked, joined);
  CHECK((joined.gpus.size() == 3 && analysis::moved_replicas(earlier, joined.gpus) == 0));

  asked.queues[0].target = 6.5;  // it now bears one neighbour at most
  const analysis::found_placement tightened = asked.placed(joined.gpus);
  check_sound(asked, tightened);
  CHECK(analysis::moved_replicas(joined.gpus, tightened.gpus) == 1);
}

TEST_CASE("a mix that was measured to miss is not proposed again") {
  const toy_fleet asked = light_fleet(3);
  analysis::plan_judge judge = asked.judge();
  const auto first = analysis::cheapest_placement(judge).gpus;
  REQUIRE(first.size() == 1);
  analysis::gpu_figures measured = judge.figures_of(first[0].plan);
  measured.seats[1] = {.meets = false, .strain = 1.6, .likely_strain = 1.5};
  judge.note_miss(first[0].plan, measured);
  const analysis::found_placement again = analysis::cheapest_placement(judge, first);
  check_sound(asked, again);
  CHECK(again.gpus.size() == 2);
}

TEST_CASE("a service breaks where its queue reaches the target") {
  toy_fleet asked = light_fleet(0);
  asked.add({0.1, 10});
  analysis::plan_judge judge = asked.judge();
  const auto alone = analysis::breaking_points(judge, asked.placed().gpus.at(0).plan, 0).at(0);
  CHECK(alone.is_reached);
  CHECK(alone.growth == Approx((1 - (std::log(100) / 10)) / 0.1));

  asked.add({0.1, 200});
  analysis::plan_judge for_two = asked.judge();
  const gpu_plan both = asked.placed().gpus.at(0).plan;
  const auto hasty = analysis::breaking_points(for_two, both, 0);
  const auto patient = analysis::breaking_points(for_two, both, 1);
  CHECK((hasty.at(0).is_reached && !hasty.at(1).is_reached && patient.at(1).is_reached));
  CHECK(hasty.at(1).growth < patient.at(1).growth);
}

TEST_CASE("a service whose latency stays level does not break above what it can serve") {
  toy_fleet asked = light_fleet(0);
  asked.add({0.1, 10});
  const gpu_plan plan = asked.placed().gpus.at(0).plan;
  const analysis::plan_judge usual = asked.judge();
  const double capacity = GENERATE(2.3, 5.0, 9.0, 24.9);
  analysis::plan_judge judge{
      usual.asked(), [&](const gpu_plan& /*plan*/, double growth) {
        const double strain = growth < capacity ? 0.07 : 30;
        return analysis::gpu_figures{.seats = {{.meets = strain < 1,
                                                .strain = strain,
                                                .likely_strain = strain,
                                                .served_share = std::min(capacity / growth, 1.0)}}};
      }};
  const double growth = analysis::breaking_points(judge, plan, 0).at(0).growth;
  CHECK((growth <= capacity && growth > 0.9 * capacity));
}

}  // namespace
}  // namespace cotenant::testing
