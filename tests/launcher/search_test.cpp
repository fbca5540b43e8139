// The search, on a made-up device whose best settings are known.

#include <cmath>
#include <memory>
#include <random>

#include "analysis/search/strategies.hpp"
#include "launcher/procedures/tuning/search_space.hpp"
#include "model/support/error.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

/// Time slicing is ruinous, the ring beats any calls, and 16 queries in flight fill the link.
double made_up_qps(const model::settings& tenant) {
  if (!workloads::query_of(tenant).pattern) {
    return tenant.under_mps() ? 100 * std::min(tenant.procs, 8) : 100;
  }
  const workloads::pipeline_settings settings = pipeline_of(tenant);
  const double queries = settings.inflight * settings.procs;
  double each = settings.makes_copies() ? 2'000 : 5'000;
  each = settings.submit == workloads::submit_mode::ring ? 20'000 : each;
  const bool sliced = settings.procs > 1 && settings.sharing == sharing_mode::processes;
  return each * std::min(queries, 16.0) / settings.slice_count() * (sliced ? 0.2 : 1);
}

class made_up_device final : public analysis::evaluator {
 public:
  bool admits(const model::scenario& candidate) override {
    try {
      workloads::check_consistency(candidate);
      return true;
    } catch (const input_error&) {
      return false;
    }
  }

  trial run(const model::scenario& scenario, int /*draw*/) override {
    const model::settings candidate = scenario.settings_of(0);
    tried.push_back(candidate);
    if (fails(candidate)) {
      return {.error = "it failed"};
    }
    const double qps = made_up_qps(candidate) * (1 + (noise * std::normal_distribution{}(random)));
    const auto latencies = std::make_unique<latency_recorder>();
    latencies->record(
        from_seconds(candidate.own<workloads::sliced_settings>().inflight * candidate.procs / qps),
        1000);
    trial made = trial_of(scenario, 0, qps);
    for (worker_result& each : made.workers) {
      each.latency = latency_histogram{*latencies};
    }
    return made;
  }

  [[nodiscard]] nanoseconds cost_of(const model::scenario& /*candidate*/) const override {
    return 1s;
  }
  [[nodiscard]] nanoseconds time_left(const model::scenario& /*winner*/) const override {
    return budget - std::ssize(tried) * 1s;
  }

  std::optional<analysis::search_result> climb(const std::string& flags) {
    const launcher::search_space space{plan_from(flags).points.front().scenario.settings_of(0),
                                       options_from(words_of(flags)).choices};
    analysis::search engine{*this, {}};
    return analysis::hill_climb(engine, space.landscape());
  }

  analysis::search_result search(const std::string& flags) {
    const auto found = climb(flags);
    REQUIRE(found);
    return found.value_or(analysis::search_result{});
  }

  nanoseconds budget = 40s;
  double noise = 0;
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed, cert-msc*)
  std::function<bool(const model::settings&)> fails = [](const model::settings&) { return false; };
  std::vector<model::settings> tried;
};

TEST_CASE("the search finds the best through noise, within its time") {
  made_up_device device;
  device.noise = 0.03;
  device.random.seed(GENERATE(range(0U, 30U)));
  const model::settings winner = device.search("--procs 4 --size 16Ki").winner.settings_of(0);
  CHECK(made_up_qps(winner) == 320'000);
  CHECK(device.tried.size() <= 40);
}

TEST_CASE("of settings that are level, the one with the lowest latency wins") {
  made_up_device device;
  device.budget = 10min;
  const analysis::search_result found = device.search("--size 16Ki");
  CHECK(pipeline_of(found.winner.settings_of(0)).inflight == 16);
  CHECK(found.exhaustive);
  // Poor candidates had one trial, and their neighbours none.
  CHECK(std::ranges::count_if(device.tried, [](const model::settings& each) {
          return made_up_qps(each) < 40'000;
        }) < 20);
}

TEST_CASE("what was given stays, and the work never changes") {
  made_up_device device;
  device.budget = 10min;
  device.search("--procs 2 --streams 4 --sharing threads --inflight 1,3 --size 64Ki --intensity 7");
  CHECK(std::ranges::all_of(device.tried, [](const model::settings& tried) {
    const auto each = pipeline_of(tried);
    return each.procs == 2 && each.streams_in_use() == 4 && each.sharing == sharing_mode::threads &&
           (each.inflight == 1 || each.inflight == 3) && each.size == 65536 &&
           each.dependent_steps == 7 && each.memory != workloads::memory_kind::resident;
  }));
  CHECK(std::ranges::count(device.tried, 3, [](const model::settings& each) {
          return pipeline_of(each).inflight;
        }) > 0);
}

TEST_CASE("what was given goes on acting") {
  made_up_device device;
  const std::string flags =
      GENERATE("--order breadth-first", "--taper 50", "--streams 4 --slices 2",
               "--priorities high,low --inflight 1");
  device.search("--size 16Ki " + flags);
  CHECK(device.tried.size() > 5);
  CHECK(std::ranges::all_of(device.tried, [&](const model::settings& tried) {
    const auto each = pipeline_of(tried);
    return flags == "--taper 50" || flags == "--order breadth-first" ? each.slice_count() > 1
                                                                     : each.streams_in_use() > 1;
  }));
}

TEST_CASE("a latency target outweighs QPS, and where none meets it the nearest wins") {
  made_up_device device;
  // With the ring p99 is 0.05 ms up to 16 in flight, and grows from there.
  const auto [target, inflight] =
      GENERATE(Catch::Generators::table<const char*, int>({{"60us", 16}, {"1us", 0}}));
  const auto winner = pipeline_of(
      device.search(std::string{"--size 16Ki --slo-p99 "} + target).winner.settings_of(0));
  CHECK(winner.submit == workloads::submit_mode::ring);
  CHECK((inflight == 0 ? winner.inflight <= 16 : winner.inflight == inflight));
}

TEST_CASE("for a program the search is over workers and sharing") {
  made_up_device device;
  const model::settings winner = device.search("-- serve").winner.settings_of(0);
  CHECK((winner.procs == 8 && winner.sharing == sharing_mode::mps));
}

TEST_CASE("a candidate that fails is dropped, but the start has to work") {
  made_up_device device;
  device.fails = [](const model::settings& each) {
    return pipeline_of(each).submit == workloads::submit_mode::ring;
  };
  CHECK(pipeline_of(device.search("--size 16Ki").winner.settings_of(0)).memory ==
        workloads::memory_kind::mapped);
  device.fails = [](const model::settings&) { return true; };
  CHECK_FALSE(device.climb("--size 16Ki"));
}

TEST_CASE("a search that runs out of time says so") {
  made_up_device device;
  device.budget = 5s;
  CHECK_FALSE(device.search("--size 16Ki").exhaustive);
  CHECK(device.tried.size() <= 5);
}

}  // namespace
}  // namespace cotenant::testing
