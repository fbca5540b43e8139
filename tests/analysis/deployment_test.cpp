#include "analysis/runs/choosing/deployment.hpp"

#include <string>
#include <vector>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::testing {
namespace {

using words = std::vector<std::string>;
constexpr std::int64_t gibibyte = 1LL << 30;

/// One measured point on an 80 GiB GPU.
struct deployed {
  explicit deployed(const std::string& flags)
      : measured(plan_from("--backend cuda " + flags).points.front()) {
    add_trials(measured, {1000});
  }

  [[nodiscard]] std::vector<worker_result>& workers() { return measured.trials.front().workers; }
  [[nodiscard]] std::vector<analysis::tenant_deployment> deployment() const {
    return analysis::deployment_of(analysis::summarise(measured, machine), "/lib/observer.so");
  }

  point measured;
  machine_info machine{.devices = {gpu_like_h100()}};
};

TEST_CASE("a deployment has each tenant's replicas and the variables that its settings need") {
  const auto tenants =
      deployed{
          "--sharing mps --tenant name=a,procs=3,hw-queues=4 --tenant "
          "name=b,mps-percent=30,mps-priority=low"}
          .deployment();
  REQUIRE(tenants.size() == 2);
  CHECK((tenants[0].name == "a" && tenants[0].replicas == 3 && tenants[1].replicas == 1));
  CHECK(tenants[0].variables.at("CUDA_DEVICE_MAX_CONNECTIONS") == "4");
  CHECK(tenants[1].variables.at("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE") == "30");
  CHECK(tenants[1].variables.at("CUDA_MPS_CLIENT_PRIORITY") == "1");
  CHECK_FALSE(tenants[1].variables.contains("CUDA_DEVICE_MAX_CONNECTIONS"));
  CHECK(tenants[0].unit_prefixes.empty());
}

TEST_CASE("each masked replica is started with the mask that it was measured with") {
  deployed run{"--procs 2 --cus 16"};
  run.workers()[0].cus.mask = "0-15";
  run.workers()[1].cus.mask = "16-31";
  const auto prefixes = run.deployment().at(0).unit_prefixes;
  REQUIRE(prefixes.size() == 2);
  CHECK(prefixes[0].at(1) == "CUDA_INJECTION64_PATH=/lib/observer.so");
  CHECK((prefixes[0].back().ends_with("=0-15") && prefixes[1].back().ends_with("=16-31")));

  run.machine.devices[0].backend = run.measured.scenario.tenants[0].settings.backend =
      backend_kind::host;
  CHECK(run.deployment().at(0).unit_prefixes.at(1) == words{"taskset", "-c", "16-31"});
  run.machine.cpu_list = "8-27,64-75";  // as in a container
  CHECK(run.deployment().at(0).unit_prefixes.at(1) == words{"taskset", "-c", "24-27,64-75"});
}

TEST_CASE("the replicas that fit in memory leave room for the neighbours") {
  deployed run{"--tenant name=a,procs=2 --tenant name=b,size=4Ki"};
  run.workers()[0].device_memory_bytes = run.workers()[1].device_memory_bytes = 7 * gibibyte;
  CHECK_FALSE(run.deployment().at(0).replicas_in_memory);

  run.workers()[2].device_memory_bytes = 30 * gibibyte;
  const auto tenants = run.deployment();
  CHECK(tenants[0].replica_bytes == 7 * gibibyte);
  CHECK(tenants[0].replicas_in_memory == 7);
  CHECK(tenants[1].replicas_in_memory == 2);
}

TEST_CASE("a scenario's command line plans the same scenario") {
  const std::string flags =
      GENERATE("--procs 4 --size 16Ki --sharing threads --streams 4 --slices 1",
               "--rate 300 --slo-p99 5ms --slo qps=250 --env A=b -- serve --port 1",
               "--sharing mps --tenant name=a,cus=16,rate=300,slo=max_ms=9ms --tenant "
               "name=b,cus=rest,devices=0,1");
  const model::scenario scenario = plan_from(flags).points.front().scenario;
  const words command = analysis::command_line_for(scenario);
  const model::scenario again =
      plan_from(joined({command.begin() + 1, command.end()}, " ")).points.front().scenario;
  CHECK(workloads::identity_of(again) == workloads::identity_of(scenario));
}

TEST_CASE("a value that --tenant cannot carry gives no command line, not a wrong one") {
  model::scenario scenario = plan_from("--tenant name=a --tenant name=b").points.front().scenario;
  scenario.tenants[0].settings.env = {"LIST=1,2"};
  CHECK(analysis::command_line_for(scenario).empty());
}

TEST_CASE("changes name the common settings first, and nothing of the method") {
  const auto scenario_of = [](const std::string& flags) {
    return plan_from(flags).points.front().scenario;
  };
  CHECK(
      analysis::changes_between(
          scenario_of("--tenant name=a --tenant name=b"),
          scenario_of("--repeats 9 --sharing mps --tenant name=a,procs=2 --tenant name=b,cus=8")) ==
      words{"sharing mps", "a.procs 2", "b.cus 8"});
}

}  // namespace
}  // namespace cotenant::testing
