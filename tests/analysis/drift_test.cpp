#include "analysis/watching/drift.hpp"

#include "analysis/lists.hpp"
#include "analysis/report/watching/watching.hpp"
#include "launcher/watch/metrics.hpp"
#include "launcher/watch/process_list.hpp"
#include "model/support/error.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

watched_process client_called(const std::string& name, int pid = 1) {
  watched_process process{
      {.gpu_share = 0.2, .waiting_share = 0.1, .kernels_per_s = 1000}, pid, name};
  process.mps_client = true;
  process.units = 132;
  return process;
}

struct planned_machine {
  planned_machine() {
    now.devices = {{{}, "cuda:0"}, {{.sm_active = 0.3}, "cuda:1"}};
    now.devices[0].processes = std::vector{client_called("someone else's")};
    now.devices[1].processes = std::vector{client_called("gpu1-a"), client_called("gpu1-b")};
    now.devices[1].units = 132;
    process(1).units = 32;
  }

  watched_process& process(std::size_t index) {
    auto& listed = now.devices[1].processes;
    return (listed ? *listed : listed.emplace()).at(index);
  }

  std::vector<std::string> after(int samples) {
    for (int count = 0; count < samples; ++count) {
      now.sampled_s = now.time_s += 10;
      finder.judge(now);
      history.push_back(now);
    }
    return analysis::mapped(now.drift.value_or(std::vector<drift>{}), analysis::drift_text);
  }

  snapshot now;
  std::vector<snapshot> history;
  analysis::drift_finder finder{
      {{.under_mps = true,
        .sm_active = 0.3,
        .replicas = {{.name = "gpu1-a", .qps = 100, .kernels_per_query = 10, .waiting_share = 0.1},
                     {.name = "gpu1-b", .units = 32, .has_mask = true}}}}};
};

TEST_CASE_METHOD(planned_machine,
                 "each drift is named, and a machine that follows its plan has none") {
  CHECK(after(5).empty());
  std::string wanted;
  SECTION("a mask") {
    process(1).units = 132;
    wanted = "gpu1-b on cuda:1 is not confined to its mask of 32";
  }
  SECTION("a share") {
    process(0).units = 66;
    wanted = "gpu1-a on cuda:1 has 66 of the units, and 132 were planned";
  }
  SECTION("load") {
    process(0).kernels_per_s = 2000;
    wanted =
        "gpu1-a on cuda:1 runs the kernels of about 200 queries a second, and 100 were planned";
  }
  SECTION("waiting") {
    process(0).waiting_share = 0.4;
    wanted = "gpu1-a on cuda:1 waits for others 40% of the time, and 10% was planned";
  }
  SECTION("the device") {
    now.devices[1].sm_active = 0.6;
    wanted = "The SMs of cuda:1 are active 60% of the time, and 30% was planned";
  }
  SECTION("a replica on the wrong device") {
    now.devices[0].processes = std::vector{process(1)};
    now.devices[1].processes = std::vector{process(0)};
    std::swap(now.devices[0], now.devices[1]);
    wanted = "gpu1-b is not on its GPU";
  }
  CHECK(after(30) == std::vector{wanted});
}

TEST_CASE_METHOD(planned_machine, "one high sample is no drift, and the unknown is none either") {
  after(3);
  CHECK(now.uncompared == std::vector<std::string>{"gpu1-b"});
  process(0).kernels_per_s = 9000;
  CHECK(after(1).empty());
  process(0) = {{}, 1, "gpu1-a"};
  CHECK(after(5).empty());
  CHECK(now.uncompared.size() == 2);
  now.devices[1].processes.reset();
  after(1);
  CHECK_FALSE(now.drift);
}

TEST_CASE_METHOD(planned_machine, "two planned GPUs cannot share one device") {
  finder = analysis::drift_finder{{{.under_mps = true, .replicas = {{.name = "gpu1-a"}}},
                                   {.under_mps = true, .replicas = {{.name = "gpu1-b"}}}}};
  CHECK(after(1) == std::vector<std::string>{"gpu1-b is not on its GPU",
                                             "gpu1-b on cuda:1 is not in the plan for that GPU"});
}

TEST_CASE_METHOD(planned_machine, "an incident is told with its times and its neighbour") {
  after(2);
  process(0).waiting_share = 0.6;
  process(0).blame = {{"x", delay_kind::units, 0.4},
                      {"gpu1-b", delay_kind::kernel_overlap, 0.35},
                      {"gpu1-b", delay_kind::units, 0.25}};
  after(3);
  process(0) = client_called("gpu1-a");
  after(2);
  CHECK(analysis::incident_conclusions(history).front() ==
        "From 1970-01-01 00:00:30 UTC, gpu1-a on cuda:1 waited 60% of the time in 3 samples up to "
        "00:00:50, most of all for gpu1-b, through kernels that run slower beside it.");
}

TEST_CASE_METHOD(planned_machine, "what is unknown has no metric") {
  const auto names = analysis::set_of(launcher::gauges_of(now), &launcher::gauge::name);
  CHECK(names.contains("cotenant_process_waiting_ratio"));
  CHECK_FALSE((names.contains("cotenant_device_power_watts") || names.contains("cotenant_drifts") ||
               names.contains("cotenant_process_memory_bytes")));
}

TEST_CASE("a restarted process gets its old label, and the others keep theirs") {
  std::vector before{client_called("py", 1), client_called("py", 2), client_called("py", 3)};
  launcher::number_namesakes(before, {});
  std::vector now{client_called("py", 1), client_called("py", 3), client_called("py", 9)};
  launcher::number_namesakes(now, before);
  CHECK(analysis::mapped(now, &watched_process::name) ==
        std::vector<std::string>{"py", "py#3", "py#2"});
}

TEST_CASE("metrics are served on loopback unless an address is given") {
  for (const std::string text : {"", "9410", ":9410", "localhost:9410"}) {
    CHECK(launcher::parse_listening_address(text).host == "127.0.0.1");
  }
  CHECK(launcher::parse_listening_address("0.0.0.0:80").host == "0.0.0.0");
  CHECK(launcher::parse_listening_address("[::1]:80").port == 80);
  for (const std::string text :
       {"70000", "1.2.3:80", "80,81", "80s", "example.org:80", "0.0.0.0"}) {
    CHECK_THROWS_AS(launcher::parse_listening_address(text), input_error);
  }
}

}  // namespace
}  // namespace cotenant::testing
