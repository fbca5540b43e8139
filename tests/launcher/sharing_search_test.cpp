// The searches for a way of sharing, on a simulated device whose best is found by trying
// everything.

#include "analysis/report/decision/decision.hpp"
#include "analysis/report/wording/wording.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulated_gpu.hpp"

namespace cotenant::testing {
namespace {

std::string pair_with(const std::string& serving, const std::string& batch = "") {
  return "--tenant name=serving,command=s," + serving + " --tenant name=batch,command=b" + batch;
}

/// The most that any single way of sharing leaves the batch tenant.
double best_of_grid(const simulated_gpu& gpu, const std::string& serving) {
  const model::scenario start = plan_from(pair_with(serving)).points.front().scenario;
  std::vector<model::scenario> grid{start};
  const auto add = [&]() -> std::vector<tenant>& {
    grid.emplace_back(start).common.sharing = sharing_mode::mps;
    return grid.back().tenants;
  };
  for (int percent = 10; percent <= 100; percent += 10) {
    for (const mps_level priority : {mps_level::normal, mps_level::low}) {
      tenant_settings& batch = add().back().settings;
      batch.mps_percent = percent;
      batch.mps_priority = priority;
    }
  }
  for (int units = 2; units < 100; units += 4) {
    std::vector<tenant>& tenants = add();
    tenants.front().settings.cus = {.rule = unit_rule::count, .amount = static_cast<double>(units)};
    tenants.back().settings.cus = {.rule = unit_rule::rest};
  }
  double best = 0;
  for (const model::scenario& each : grid) {
    if (const analysis::rating rated = gpu.truth(each); rated.meets()) {
      best = std::max(best, rated.merit);
    }
  }
  return best;
}

/// Searches as `tune` does with predictions, on a GPU that has been searched without.
model::scenario winner_with(simulated_gpu& guesses, simulated_gpu& gpu) {
  const auto found = gpu.predicting_with(guesses).winner();
  return found ? found->winner : gpu.search_on().winner;
}

TEST_CASE("the search leaves nearly the most that any way of sharing does, in few starts") {
  simulated_gpu gpu;
  gpu.units_wanted = GENERATE(6, 26, 70);
  gpu.contention_ms = GENERATE(0.2, 2, 20);
  gpu.priority_gain = GENERATE(0.0, 0.9);
  const std::string serving = GENERATE("rate=300,slo-p99=5ms", "rate=50,slo-p99=1.5ms");
  CAPTURE(gpu.units_wanted, gpu.contention_ms, gpu.priority_gain, serving);
  const analysis::rating found = gpu.truth(gpu.search(pair_with(serving)).winner);
  REQUIRE(found.meets());
  CHECK(found.merit >= 0.9 * best_of_grid(gpu, serving));
  CHECK(gpu.candidates() <= 14);
}

TEST_CASE("predictions save most starts if they are near, and cost no quality if they are not") {
  const std::string serving = "rate=300,slo-p99=5ms";
  const double error = GENERATE(0.8, 0.9, 1, 1.1, 1.25, 0.1, 10);
  CAPTURE(error);
  simulated_gpu gpu;
  simulated_gpu guesses;
  gpu.contention_ms = 20;
  guesses.contention_ms = 20 * error;
  guesses.query_ms *= error;
  gpu.search(pair_with(serving));
  const std::size_t without = gpu.candidates();

  const analysis::rating rated = gpu.truth(winner_with(guesses, gpu));
  CHECK(rated.meets());
  CHECK(rated.merit >= 0.9 * best_of_grid(gpu, serving));
  CHECK(gpu.candidates() <= (std::abs(error - 1) < 0.3 ? without / 3 : without + 3));
}

TEST_CASE("one measurement frees a search from predictions that are too cautious") {
  const std::string serving = "rate=300,slo-p99=5ms";
  simulated_gpu gpu;
  simulated_gpu guesses;
  gpu.units_wanted = guesses.units_wanted = 70;
  gpu.contention_ms = guesses.contention_ms = 20;
  guesses.query_ms *= 1.25;
  const double predicted_best = gpu.truth(guesses.search(pair_with(serving)).winner).merit;
  const double measured_best = gpu.truth(gpu.search(pair_with(serving)).winner).merit;
  REQUIRE(predicted_best < 0.92 * measured_best);

  const analysis::rating rated = gpu.truth(winner_with(guesses, gpu));
  CHECK(rated.meets());
  CHECK(rated.merit >= 0.97 * measured_best);
  CHECK(gpu.candidates() <= 3);
}

TEST_CASE("a way of sharing that is predicted far too well does not become the winner") {
  const std::string serving = "rate=300,slo-p99=5ms";
  simulated_gpu gpu;
  simulated_gpu guesses;
  gpu.contention_ms = 20;
  guesses.contention_ms = 0.2;
  gpu.search(pair_with(serving));
  const analysis::rating rated = gpu.truth(winner_with(guesses, gpu));
  CHECK(rated.meets());
  CHECK(rated.merit >= 0.9 * best_of_grid(gpu, serving));
}

TEST_CASE("one short trial corrects predictions, whatever the luck of its arrivals") {
  const double error = GENERATE(0.9, 1.1);
  const int rate = GENERATE(100, 300);
  CAPTURE(error, rate);
  constexpr int seeds = 20;
  int confirmed = 0;
  std::size_t trials = 0;
  double left_without = 0;
  double left_with = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    simulated_gpu gpu;
    simulated_gpu guesses;
    gpu.units_wanted = guesses.units_wanted = 60;
    gpu.contention_ms = guesses.contention_ms = 20;
    guesses.query_ms *= error;
    gpu.seed = seed;
    guesses.seed = seed + 500;
    const std::string serving = fmt::format("rate={},slo-p99=5ms", rate);
    left_without += gpu.truth(gpu.search(pair_with(serving)).winner).tenants[1].speed;
    const model::scenario winner = winner_with(guesses, gpu);
    trials += gpu.tried.size();
    left_with += gpu.truth(winner).tenants[1].speed;
    gpu.seed = seed + 100;
    confirmed += gpu.is_shown_to_meet(winner, 60) ? 1 : 0;
  }
  CHECK(trials <= seeds + 4);
  CHECK(confirmed >= 18);
  CHECK(left_with >= left_without);
}

/// A model that gains from every unit, and predictions that differ only in their arrivals.
struct wide_model {
  wide_model() {
    gpu.units_wanted = guesses.units_wanted = 120;
    gpu.contention_ms = guesses.contention_ms = 20;
    gpu.seed = 1;
    guesses.seed = 2;
  }

  simulated_gpu gpu;
  simulated_gpu guesses;
};

TEST_CASE_METHOD(wide_model,
                 "time for longer fresh trials lets a winner come nearer to its target") {
  using namespace std::chrono_literals;
  const int target_ms = GENERATE(3, 4, 50);
  CAPTURE(target_ms);
  gpu.search(pair_with(fmt::format("rate=100,slo-p99={}ms,procs=1", target_ms)));
  const auto found_within = [&](nanoseconds fresh_time) {
    const auto found = gpu.predicting_with(guesses, fresh_time).winner();
    REQUIRE(found);
    return gpu.truth(found.value_or(analysis::search_result{}).winner, 1000);
  };
  const analysis::rating hasty = found_within(18s);
  const analysis::rating patient = found_within(300s);
  CAPTURE(hasty.merit, patient.merit, hasty.p99_ms.value_or(0), patient.p99_ms.value_or(0));
  CHECK(patient.meets());
  CHECK((patient.merit > 1.1 * hasty.merit) == (target_ms < 50));
}

TEST_CASE("a profile that is too slow does not leave a service with idle replicas") {
  const double error = GENERATE(1.0, 1.15, 1.3, 5);
  const int rate = GENERATE(900, 2000, 6000);
  CAPTURE(error, rate);
  simulated_gpu gpu;
  simulated_gpu guesses;
  gpu.units_wanted = guesses.units_wanted = 2;
  guesses.query_ms *= error;
  const int fewest =
      gpu.search(fmt::format("--slo-p99 100ms --rate {} -- s", rate), tuning_goal::fewest)
          .winner.worker_count();
  CHECK(winner_with(guesses, gpu).worker_count() == fewest);
  CHECK((error > 1 || gpu.candidates() <= 2));
}

TEST_CASE("an error that leaves ample room costs no further trial") {
  simulated_gpu gpu;
  simulated_gpu guesses;
  guesses.query_ms /= 3;
  gpu.search("--slo-p99 1s --rate 100 -- s", tuning_goal::fewest);
  CHECK(gpu.predicting_with(guesses).winner());
  CHECK(gpu.tried.size() == 1);
}

TEST_CASE("without time for a second short trial, the corrected guess wins") {
  simulated_gpu gpu;
  simulated_gpu guesses;
  gpu.units_wanted = guesses.units_wanted = 2;
  guesses.query_ms *= 0.7;
  gpu.search("--slo-p99 5ms --rate 2400 -- s", tuning_goal::fewest);
  gpu.most_trials = 1;
  const model::scenario winner = winner_with(guesses, gpu);
  REQUIRE(gpu.tried.size() == 1);
  CHECK_FALSE(gpu.truth(gpu.tried.front()).meets());
  CHECK(gpu.truth(winner).meets());
}

TEST_CASE_METHOD(wide_model, "after an undecided winner comes one that needs less time") {
  gpu.search(pair_with("rate=300,slo-p99=5ms,procs=1"));
  analysis::predicted_sharing predicted = gpu.predicting_with(guesses);
  const auto next = [&] { return predicted.winner().value_or(analysis::search_result{}).winner; };
  const model::scenario first = next();
  const point fresh = gpu.measured(first, 2);
  const machine_info anywhere;
  const analysis::point_summary summary = analysis::summarise(fresh, anywhere);
  REQUIRE_FALSE(analysis::meets_needs(summary).has_value());
  predicted.reject(summary);
  CHECK(gpu.truth(next(), 1000).tenants[0].strain < gpu.truth(first, 1000).tenants[0].strain);
}

TEST_CASE("of equally good predictions, the one nearest to the user's start wins") {
  simulated_gpu gpu;
  gpu.contention_ms = 0;
  gpu.search(pair_with("rate=300,slo-p99=5ms"));
  analysis::search measured{gpu, gpu.engine->rules()};
  const auto plain = analysis::side_by_side(measured, gpu.question.starts.front());
  // A search with profiles measures its guess first, and not the start.
  REQUIRE(measured.rating_of(measured.changed(plain, {1}, {{"mps-priority", "low"}})));
  REQUIRE(measured.rating_of(plain));
  CHECK(measured.best().scenario().tenants[1].settings.mps_priority == mps_level::normal);
}

TEST_CASE("a tenant that needs more replicas even alone gets them") {
  simulated_gpu gpu;
  const model::scenario winner = gpu.search(pair_with("rate=1800,slo-p99=5ms")).winner;
  CHECK(gpu.truth(winner).meets());
  CHECK(winner.tenants[0].settings.procs == 3);
}

TEST_CASE("each of several guarded tenants gets only the units that it needs") {
  simulated_gpu gpu;
  gpu.contention_ms = 50;
  const model::scenario winner = gpu.search("--tenant name=lax,command=s,rate=50,slo-p99=20ms " +
                                            pair_with("rate=300,slo-p99=3ms"))
                                     .winner;
  CHECK(gpu.truth(winner).meets());
  CHECK(winner.tenants[0].settings.cus.amount < winner.tenants[1].settings.cus.amount);
}

TEST_CASE("a search over sharing changes nothing that was given") {
  simulated_gpu gpu;
  gpu.search(pair_with("rate=300,slo-p99=5ms,cus=all,procs=1", ",mps-priority=normal") +
             " --sharing mps");
  CHECK(gpu.candidates() > 3);
  for (const model::scenario& each : gpu.tried) {
    CHECK((each.common.under_mps() && !each.tenants[0].settings.masked() &&
           each.tenants[0].settings.procs == 1 &&
           each.tenants.back().settings.mps_priority == mps_level::normal));
  }
}

TEST_CASE("what cannot help is not tried, and the search says why") {
  simulated_gpu gpu;
  const auto [serving, has_mps, reason] =
      GENERATE(Catch::Generators::table<std::string, bool, std::string>(
          {{"rate=300,slo-p99=500us", true, "falls short even alone"},
           {"rate=300,slo-p99=2ms,procs=1", false, "only under MPS"}}));
  gpu.has_mps = has_mps;
  const analysis::search_result found = gpu.search(pair_with(serving));
  CHECK_FALSE(gpu.truth(found.winner).meets());
  CHECK_THAT(analysis::text_of(found.skipped.back()), contains(reason));
  CHECK(gpu.candidates() <= 3);
}

TEST_CASE("the fewest replicas are those that trying every count finds") {
  simulated_gpu gpu;
  gpu.units_wanted = GENERATE(2, 26);
  const std::string flags =
      "--slo-p99 5ms --rate " + std::to_string(GENERATE(100, 900, 1800, 3000, 20000));
  CAPTURE(gpu.units_wanted, flags);
  const analysis::search_result found = gpu.search(flags + " -- s", tuning_goal::fewest);
  int fewest = 1;
  while (fewest <= 48 &&
         !gpu.truth(plan_from(flags + " --sharing mps --procs " + std::to_string(fewest) + " -- s")
                        .points.front()
                        .scenario)
              .meets()) {
    ++fewest;
  }
  CHECK(gpu.truth(found.winner).meets() == (fewest <= 48));
  CHECK((fewest > 48 || found.winner.worker_count() == fewest));
  CHECK(gpu.candidates() <= 12);
}

TEST_CASE("one replica fewer is not called near a target that its short trial exceeded") {
  simulated_gpu gpu;
  gpu.seed = 1;
  results made = plan_from("--sharing mps --procs 1,2 --slo-p99 4ms --rate 600 -- s");
  made.runs.front().goal = "fewest";
  made.points = {gpu.measured(made.points[0].scenario, 0.3),
                 gpu.measured(made.points[1].scenario, 60)};
  made.points.front().role = point_role::candidate;
  REQUIRE(gpu.truth(made.points.front().scenario, 0.3).tenants[0].strain > 1.0);
  CHECK_THAT(joined(analysis::decision_of(analysis::analyse(made)).why, " "),
             contains("to be sure that it misses"));
}

TEST_CASE("replicas that take turns are skipped where their kernels alone fill the time") {
  simulated_gpu gpu;
  const analysis::search_result found =
      gpu.search("--slo-p99 5ms --rate 1800 -- s", tuning_goal::fewest);
  CHECK_THAT(analysis::text_of(found.skipped.back()),
             contains("would need 162% of the device's time"));
  CHECK(std::ranges::count_if(gpu.tried, [](const model::scenario& each) {
          return each.worker_count() > 1 && !each.common.under_mps();
        }) == 0);
}

TEST_CASE("after its winner is rejected, a search goes on to the next without starting over") {
  simulated_gpu gpu;
  const model::scenario first =
      gpu.search("--slo-p99 5ms --rate 1800 -- s", tuning_goal::fewest).winner;
  const std::size_t trials = gpu.tried.size();
  gpu.engine->reject(first, gpu.truth(first));
  CHECK(gpu.search_on().winner.worker_count() == first.worker_count() + 1);
  CHECK(gpu.tried.size() <= trials + 3);
}

TEST_CASE("a search over sharing that runs out of time says so") {
  simulated_gpu gpu;
  gpu.most_trials = 3;
  CHECK_FALSE(gpu.search(pair_with("rate=300,slo-p99=5ms")).exhaustive);
  CHECK(gpu.tried.size() == 3);
}

TEST_CASE("two tenants that both need replicas both get them") {
  simulated_gpu gpu;
  gpu.units_wanted = 6;
  const model::scenario winner =
      gpu.search("--rate 1800 --slo-p99 5ms --tenant name=a --tenant name=b -- s",
                 tuning_goal::fewest)
          .winner;
  CHECK(gpu.truth(winner).meets());
  CHECK(winner.worker_count() == 6);
}

TEST_CASE("beside a tenant whose units are given, the others are offered the rest") {
  simulated_gpu gpu;
  const model::scenario winner = gpu.search(pair_with("rate=300,slo-p99=3ms,cus=32")).winner;
  CHECK(winner.tenants[0].settings.cus.amount == 32);
  CHECK(winner.tenants[1].settings.cus.rule == unit_rule::rest);
}

TEST_CASE("through the luck of short windows, the first or second winner passes its fresh trials") {
  // On 40 units about 0.8% of the queries are over the target, which 18 s can neither show nor
  // refute.
  std::array<int, 3> passed_at{};
  for (unsigned seed = 0; seed < 20; ++seed) {
    simulated_gpu gpu;
    gpu.units_wanted = 60;
    gpu.contention_ms = 20;
    gpu.seed = seed;
    model::scenario winner = gpu.search(pair_with("rate=300,slo-p99=5ms")).winner;
    for (unsigned attempt = 0; attempt < passed_at.size(); ++attempt) {
      gpu.seed = seed + (100 * (attempt + 1));
      const analysis::rating fresh = gpu.truth(winner, 18);
      if (gpu.is_shown_to_meet(winner, 18)) {
        ++passed_at.at(attempt);
        CHECK(fresh.tenants[1].speed >= 0.55 * 150);
        break;
      }
      gpu.engine->reject(winner, fresh);
      winner = gpu.search_on().winner;
    }
  }
  CHECK(passed_at[0] >= 12);
  CHECK(passed_at[0] + passed_at[1] == 20);
}

}  // namespace

}  // namespace cotenant::testing
