#include "launcher/planning/expansion.hpp"
#include "launcher/planning/placement.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/trial_series.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::testing {
namespace {

/// One setting at every point.
std::string along(const results& planned, const std::string& name) {
  std::vector<std::string> values;
  values.reserve(planned.points.size());
  for (const point& each : planned.points) {
    values.push_back(workloads::setting_named(name).display(each.scenario.settings_of(0)));
  }
  return joined(values, " ");
}

std::string pairs_in(const results& planned) {
  std::string text;
  for (const auto& each : planned.comparisons) {
    text += std::to_string(each.candidate) + "/" + std::to_string(each.baseline) + " ";
  }
  return text;
}

std::vector<placement> placed(const std::string& command_line,
                              const device_info& model = gpu_like_h100()) {
  std::array devices{model, model};
  devices[1].index = 1;
  const auto device = [&](backend_kind, int index) -> const device_info& {
    return devices.at(static_cast<std::size_t>(index));
  };
  return launcher::place_workers(plan_from(command_line).points[0].scenario,
                                 {.device = device, .host_memory_bytes = 128LL << 30});
}

std::string masks_of(const std::string& command_line, const device_info& model = gpu_like_h100()) {
  std::string text;
  for (const placement& each : placed(command_line, model)) {
    text += unit_set_text(each.units) + (each.units_shared ? "* " : " ");
  }
  return text;
}

TEST_CASE("comma lists are axes, except for list settings") {
  const results planned =
      plan_from("--procs 1,2 --streams 1,4 --priorities high,low --devices 0,1");
  CHECK(along(planned, "procs") == "1 1 2 2");
  CHECK(along(planned, "slices") == "1 4 1 4");
  CHECK(along(planned, "stream-kind") == "priority priority priority priority");
}

TEST_CASE("compare sets custom streams against both default arms") {
  const results planned = plan_from("compare --streams 4");
  CHECK(along(planned, "stream-kind") == "default default custom");
  CHECK(along(planned, "slices") == "4 1 4");
  CHECK(along(planned, "repeats") == "5 5 5");
  CHECK(pairs_in(planned) == "2/0 2/1 ");
  CHECK(pairs_in(plan_from("compare --streams 1")) == "1/0 ");
}

TEST_CASE("--by compares along its axis at every other point, with the slices held equal") {
  const results planned = plan_from("compare --by streams --streams 1,2,8 --procs 1,2");
  CHECK(along(planned, "slices") == "8 8 8 8 8 8");
  CHECK(pairs_in(planned) == "1/0 2/0 4/3 5/3 ");
  CHECK(along(plan_from("compare --by memory --memory mapped"), "memory") == "pinned mapped");
  CHECK_THROWS_WITH(plan_from("compare --by memory"), contains("--memory A,B"));
}

TEST_CASE("a param that is given twice is refused, since one value would be lost") {
  CHECK_THROWS_WITH(plan_from("--param n=1 --param n=8 -- run {n}"), contains("comma list"));
}

TEST_CASE("a setting that could act nowhere is refused") {
  CHECK_THROWS_WITH(plan_from("--stream-kind custom --priorities high"),
                    contains("allowed with stream-kind priority"));
  CHECK_THROWS_WITH(plan_from("--hw-queues 1,2 --tenant name=a,hw-queues=2"),
                    contains("overriding it"));
  CHECK_THROWS_WITH(plan_from("--mps-percent 50"), contains("allowed with sharing mps"));
  CHECK(along(plan_from("--mps-percent 50 --sharing processes,mps"), "mps-percent") == "100 50");
}

TEST_CASE("an absurd number of points is refused before any is made") {
  std::string line;
  for (const char* name :
       {"procs", "streams", "kernels", "intensity", "size", "slices", "inflight", "seed"}) {
    line += std::string{" --"} + name + " 1,2,3,4,5,6,7,8,9,10";
  }
  CHECK_THROWS_WITH(plan_from(line), contains("100000000 points"));
}

TEST_CASE("trials are interleaved in a seeded order, and only the missing ones run") {
  const std::vector<std::size_t> points{0, 1, 2, 3, 4, 5};
  results planned = plan_from("--procs 1,2,3,4,5,6");
  auto slots = launcher::missing_trials(planned, points);
  CHECK(slots.size() == 18);
  CHECK(std::ranges::is_sorted(slots, {}, &launcher::pending_trial::repeat));
  CHECK(slots != launcher::missing_trials(plan_from("--procs 1,2,3,4,5,6 --seed 2"), points));
  planned.points[slots[0].point].trials.push_back({.repeat = 0});
  planned.points[slots[1].point].trials.push_back({.repeat = 0, .error = "crashed"});
  slots.erase(slots.begin());
  CHECK(launcher::missing_trials(planned, points) == slots);
}

TEST_CASE("workers get different units while there are enough") {
  CHECK(masks_of("--procs 3 --cus 33") == "0-33 34-67 68-101 ");
  CHECK(masks_of("--procs 4 --cus split") == "0-31 32-63 64-95 96-127 ");
  CHECK(masks_of("--procs 2 --cus 25%") == "0-31 32-63 ");
  CHECK(masks_of("--procs 3 --cus 64") == "0-63* 64-127 0-63* ");
  CHECK(masks_of("--procs 3 --cu-mask 0-3 --cu-mask 0xf0") == "0-3* 4-7 0-3* ");
  CHECK(masks_of("--procs 4 --cus split --devices 0,1") == "0-65 0-65 66-131 66-131 ");
  CHECK(placed("--cus 33")[0].units_asked == 33);
  CHECK(placed("--procs 3 --devices 1,0")[2].device == 1);
}

TEST_CASE("units by count are disjoint across tenants, and rest takes what is left") {
  CHECK(masks_of(
            "--tenant name=b,procs=2,cus=rest --tenant name=a,cus=8 --tenant name=c,cu-mask=0-3") ==
        "12-71 72-131 4-11 0-3 ");
  CHECK(masks_of("--tenant name=a,procs=3,cus=50 --tenant name=b,cus=rest") ==
        "0-49* 50-99 0-49* 100-131 ");
}

TEST_CASE("in --tenant a piece without = continues the value before it") {
  const results planned = plan_from(
      "--size 4Ki --tenant name=a,priorities=high,low,rate=5,10 --tenant "
      "name=b,command=serve,--n=1");
  REQUIRE(planned.points.size() == 2);
  const auto& tenants = planned.points[1].scenario.all_settings();
  CHECK(pipeline_of(tenants[0]).priorities.at(0).size() == 2);
  CHECK(tenants[0].rate.qps == 10);
  CHECK(pipeline_of(tenants[0]).size == 4096);
  CHECK(workloads::setting_named("command").get(tenants[1]) ==
        std::vector<std::string>{"serve", "--n=1"});
  CHECK(tenants[1].duration == std::chrono::seconds{3});
  CHECK_THROWS_WITH(plan_from("--tenant name=a,duration=1s"), contains("all tenants share it"));
}

TEST_CASE("what a device cannot honour is refused, with what it can") {
  CHECK_THROWS_WITH(placed("--cu-mask 1-4"), contains("the nearest allowed is 0-5"));
  CHECK_THROWS_WITH(placed("--cu-mask 128-140"), contains("the nearest allowed is 128-131"));
  CHECK_THROWS_WITH(placed("--cus 133"), contains("allowed: 2 to 132"));
  CHECK_THROWS_WITH(placed("--cus split --procs 67"), contains("allowed: 2 to 132"));
  CHECK_THROWS_WITH(placed("--cus 8 --stream-kind per-thread"),
                    contains("cannot mask the per-thread stream"));
  CHECK_THROWS_WITH(placed("--hw-queues 33"), contains("allowed: 1 to 32"));
  CHECK_THROWS_WITH(placed("--size 1Gi --procs 7"), contains("cuda:0 has 80 GiB"));
  CHECK_THROWS_WITH(placed("--size 1Gi --procs 11 --memory mapped"),
                    contains("the host has 128 GiB"));
  CHECK_THROWS_WITH(placed("--hw-queues 2 --env CUDA_DEVICE_MAX_CONNECTIONS=4"),
                    contains("clashes"));
}

TEST_CASE("an AMD device with several dies gets units on each") {
  const device_info amd{.backend = backend_kind::hip,
                        .memory_bytes = 1LL << 37,
                        .units = 228,
                        .mask_granularity = 1,
                        .maskable_units = 228,
                        .mask_dies = 6};
  CHECK(masks_of("--procs 2 --cus 8", amd) == "0-11 12-23 ");
  CHECK_THROWS_WITH(placed("--cu-mask 0x555", amd), contains("the nearest allowed is 0-6,8,10"));
  CHECK_THROWS_WITH(placed("--cus 12 --stream-kind default", amd),
                    contains("cannot mask the default stream"));
  CHECK_THROWS_WITH(placed("--cus 12 --priorities high", amd), contains("normal priority"));
}

}  // namespace
}  // namespace cotenant::testing
