#include "analysis/causes/evidence/resource_use.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

double ceiling_gb_per_s(double up, double down, const device_probe& probe) {
  return analysis::link_ceiling({.upload_bytes = up, .download_bytes = down}, probe).value_or(0) /
         1e9;
}

TEST_CASE("in the probe's own mix, the link's ceiling is the probe's figure") {
  // Uploads alone measured less than they did beside downloads.
  device_probe probe{
      .h2d_gb_per_s = 46.8, .d2h_gb_per_s = 50, .pipeline_gb_per_s = 78.7, .mapped_gb_per_s = 65};
  CHECK(ceiling_gb_per_s(2e9, 1e9, probe) == Approx(78.7));
  probe.mapped_gb_per_s = 81;
  CHECK(ceiling_gb_per_s(2e9, 1e9, probe) == Approx(81));
}

TEST_CASE("in one direction, the link's ceiling is the most that any probe moved that way") {
  const device_probe probe{
      .h2d_gb_per_s = 55, .d2h_gb_per_s = 50, .duplex_gb_per_s = 90, .pipeline_gb_per_s = 75};
  CHECK(ceiling_gb_per_s(1e9, 0, probe) == Approx(55));
  CHECK(ceiling_gb_per_s(0, 1e9, probe) == Approx(50));
  CHECK(ceiling_gb_per_s(1e9, 1e9, probe) == Approx(90));
  CHECK_FALSE(analysis::link_ceiling({.upload_bytes = 1}, {}));
}

}  // namespace
}  // namespace cotenant::testing
