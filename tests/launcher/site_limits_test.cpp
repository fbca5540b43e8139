// What a site has given a job is never widened.

#include "model/scenario/site_limits.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "launcher/planning/placement.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

device_info amd_card(const std::string& architecture = "gfx90a") {
  return {.backend = backend_kind::hip,
          .architecture = architecture,
          .memory_bytes = 64LL << 30,
          .units = 104,
          .mask_granularity = 1,
          .maskable_units = 104,
          .shader_engines = 8,
          .max_hw_queues = 128};
}

std::vector<placement> placed_on(device_info card, const std::string& flags,
                                 const environment& inherited = {},
                                 std::optional<std::int64_t> host_bytes = std::nullopt) {
  return launcher::place_workers(
      single_tenant(
          settings_from(fmt::format("backend={} size=4Ki {}", name_of(card.backend), flags))),
      {.device = [&](backend_kind, int) -> const device_info& { return card; },
       .host_memory_bytes = host_bytes,
       .variables = inherited});
}

TEST_CASE("an MPS share is the most that a client gets") {
  const environment quarter{{mps_percent_variable, "25"}};
  const device_info card = gpu_like_h100();
  CHECK(placed_on(card, "sharing=mps-existing", quarter)[0].units_asked == 33);
  CHECK(placed_on(card, "sharing=mps mps-percent=10", quarter)[0].units_asked == 13);
  CHECK(variables_for(settings_from("sharing=mps"), card, {{mps_percent_variable, "12.5"}})
            .at(mps_percent_variable) == "12.5");
  CHECK_FALSE(placed_on(card, "", {{mps_percent_variable, "100"}})[0].site_units);
  const std::string widening = GENERATE("sharing=processes", "sharing=threads",
                                        "sharing=mps mps-percent=50", "sharing=mps cus=64");
  CHECK_THROWS_WITH(placed_on(card, widening, quarter), contains("gives this job 25%"));
}

TEST_CASE("an inherited CU mask is read for the device that it names") {
  const auto units = [](const device_info& card, const std::string& mask,
                        const std::string& visible = "") {
    return unit_set_text(
        site_units(card, {{hip_mask_variable, mask}, {hip_visibility_variable, visible}}));
  };
  CHECK(units(amd_card(), "0:8-15,32") == "8-15,32");
  CHECK(units(amd_card(), "0:0-7;1-2,4:0xff00", "2") == "8-15");
  CHECK(units(amd_card(), "1:0-7").empty());
  CHECK(units(amd_card("gfx1100"), "0:1-7") == "1-3");
  CHECK_THROWS_WITH(units(amd_card(), "0-7"), contains("HSA_CU_MASK"));
}

TEST_CASE("masks are dealt from within an inherited one") {
  const environment some{{hip_mask_variable, "0:32-63"}};
  const auto halves = placed_on(amd_card(), "procs=2 cus=split", some);
  CHECK(unit_set_text(halves[0].units) == "32-47");
  CHECK(unit_set_text(halves[1].units) == "48-63");
  CHECK(placed_on(amd_card(), "", some)[0].units_asked == 32);
  CHECK_THROWS_WITH(placed_on(amd_card(), "cus=40", some), contains("32 within HSA_CU_MASK"));
  CHECK_THROWS_WITH(placed_on(amd_card(), "cu-mask=0-7", some), contains("some of 32-63"));
  CHECK_THROWS_WITH(placed_on(amd_card(), "env=HSA_CU_MASK=0:0-103", some),
                    contains("would replace"));
}

TEST_CASE("a share of an AMD card is in whole shader engines, and a count is as given") {
  CHECK(placed_on(amd_card(), "procs=4 cus=split")[3].units == unit_range(72, 24));
  CHECK(placed_on(amd_card(), "cus=13")[0].units.size() == 13);
  CHECK(placed_on(amd_card(), "cus=5%")[0].units.size() == 5);
}

TEST_CASE("a ring's guard counts the streams that HIP's graphs take") {
  model::scenario mixed = plan_from(
                              "--sharing threads --tenant name=ring,submit=ring,memory=mapped "
                              "--tenant name=graph,submit=graph")
                              .points[0]
                              .scenario;
  for (tenant& each : mixed.tenants) {
    each.settings.backend = backend_kind::hip;
  }
  const device_info card = amd_card();
  CHECK_THROWS_WITH(
      launcher::place_workers(
          mixed, {.device = [&](backend_kind, int) -> const device_info& { return card; }}),
      contains("allowed with hw-queues 6"));
}

TEST_CASE("memory checks allow for contexts, and for a GPU that shares the host's memory") {
  device_info card = gpu_like_h100();
  card.memory_bytes = 8LL << 30;
  CHECK_THROWS_WITH(placed_on(card, "procs=64"),
                    contains("procs: the workers need") && contains("cuda:0"));
  CHECK_NOTHROW(placed_on(card, "procs=64 sharing=threads"));
  CHECK_NOTHROW(placed_on(card, "size=1GiB", {}, 5LL << 30));
  card.integrated = true;
  CHECK_THROWS_WITH(placed_on(card, "size=1GiB", {}, 5LL << 30), contains("the host has 5 GiB"));
}

}  // namespace

}  // namespace cotenant::testing
