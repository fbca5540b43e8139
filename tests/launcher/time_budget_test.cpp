#include "launcher/procedures/tuning/time_budget.hpp"

#include <string>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

/// A budget for a search from this command line, which began so long ago.
struct budgeted {
  budgeted(const std::string& flags, nanoseconds total, nanoseconds elapsed = {})
      : start(plan_from("--backend host " + flags).points.front().scenario),
        budget(total, ipc::now() - elapsed, start, options_from(words_of(flags)).choices,
               tuning_goal::automatic) {}

  [[nodiscard]] scenario_settings confirming() const { return budget.for_confirming(start).common; }
  [[nodiscard]] scenario_settings searching() const { return budget.for_searching(start).common; }

  model::scenario start;
  launcher::time_budget budget;
};

TEST_CASE("windows that were not given shrink to fit the budget, and given ones stand") {
  CHECK(budgeted("--size 4Ki", 600s).confirming().duration == 1s);
  const budgeted tight{"--size 4Ki", 15s};
  CHECK(tight.confirming().duration == 500ms);
  CHECK(tight.confirming().warmup == 100ms);
  const budgeted given{"--size 4Ki --duration 1500ms --warmup 300ms", 20s};
  CHECK(given.confirming().duration == 1500ms);
  CHECK(given.confirming().warmup == 300ms);
}

TEST_CASE("a search's window is an eighth of a confirming one, or a third where tails count") {
  CHECK(budgeted("--size 4Ki --duration 2400ms", 600s).searching().duration == 300ms);
  CHECK(budgeted("--size 4Ki --duration 2400ms --slo-p99 1ms", 600s).searching().duration == 800ms);
}

TEST_CASE("at a low rate, windows grow until they hold enough queries") {
  const budgeted slow{"--size 4Ki --rate 20 --slo-p99 1s", 240s};
  // Three trials hold half as many again as the 459 queries that can prove a target.
  CHECK(to_seconds(slow.searching().duration) * 3 * 20 == Approx(1.5 * 459).epsilon(0.001));
  CHECK(slow.confirming().duration.grows);
  CHECK(slow.confirming().budget >= 3 * slow.searching().duration);
  CHECK(budgeted("--size 4Ki --rate 100 --duration 6s", 600s).searching().duration == 3s);
}

TEST_CASE("a tenant's delay is added to a search's window") {
  CHECK(budgeted("--size 4Ki --duration 4s --start-delay 2s", 600s).searching().duration == 2500ms);
}

TEST_CASE("a budget that cannot confirm a result is refused, with what to change") {
  CHECK_THROWS_WITH(
      budgeted("--size 4Ki --duration 5s", 20s),
      contains("budget: 20s is too short") && contains("lower --duration or --repeats"));
  CHECK_THROWS_WITH(budgeted("--size 4Ki --rate 10 --duration 1s", 600s),
                    contains("fewer than the 100 queries that a p99 needs"));
}

TEST_CASE("a first trial that shows the budget to be far too short ends the search") {
  budgeted plan{"--size 4Ki", 60s};
  CHECK_THROWS_WITH(plan.budget.charge(plan.start, 30s, 1000), contains("too short"));
}

TEST_CASE("a trial costs its windows and the most overhead that it has shown") {
  budgeted plan{"--size 4Ki", 600s};
  plan.budget.charge(plan.start, 3s, 1e6);
  plan.budget.charge(plan.start, 2s, 1e6);
  CHECK(plan.budget.search_trial_cost(plan.start) == plan.searching().running_time() + 3s);
  plan.budget.note_run(7s);
  CHECK(plan.budget.search_trial_cost(plan.start) == 10s);
}

TEST_CASE("a program's loading is not charged, and a built-in worker's start is") {
  budgeted program{"-- serve", 6000s, 1000s};
  program.budget.charge(program.start, 900s, 100);
  CHECK(to_seconds(program.budget.spent()) == Approx(100).margin(30));
  budgeted built_in{"--size 4Ki", 6000s, 1000s};
  built_in.budget.exclude(900s);
  built_in.budget.charge_earlier(500s);
  CHECK(to_seconds(built_in.budget.spent()) == Approx(1500).margin(30));
}

TEST_CASE("spare time goes to more confirming repeats, unless their number was given") {
  const budgeted fresh{"--size 4Ki", 600s};
  CHECK(fresh.budget.confirming_repeats(fresh.start) == 5);
  CHECK(fresh.budget.left_for_searching(fresh.start) > 0s);
  const budgeted spent{"--size 4Ki", 600s, 599s};
  CHECK(spent.budget.confirming_repeats(spent.start) == 3);
  CHECK(spent.budget.left_for_searching(spent.start) < 0s);
  const budgeted given{"--size 4Ki --repeats 2", 600s};
  CHECK(given.budget.confirming_repeats(given.start) == 2);
}

}  // namespace
}  // namespace cotenant::testing
