#include "workloads/sliced/run/schedule.hpp"

#include <random>
#include <utility>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/sliced/run/slicing.hpp"

namespace cotenant::testing {
namespace {

/// A letter for each step, with its stream.
std::string spelled(const std::string& assignments) {
  std::string text;
  for (const workloads::step& each :
       workloads::schedule_of(pipeline_of(settings_from(assignments)))) {
    text += std::string_view{"UKD>N"}.at(static_cast<std::size_t>(each.what)) +
            (each.what == workloads::stage::null_op ? "" : std::to_string(each.stream)) + ' ';
  }
  return text;
}

TEST_CASE("each order issues its steps as documented") {
  CHECK(spelled("slices=3") == "U0 K0 D0 U1 K1 D1 U0 K0 D0 ");
  CHECK(spelled("kernels=2 order=breadth-first") == "U0 U1 K0 K1 K0 K1 D0 D1 ");
  CHECK(spelled("order=by-engine") == "U0 >0 K1 >1 D2 U0 >0 K1 >1 D2 ");
  CHECK(spelled("stream-kind=default") == "U0 K0 D0 U0 K0 D0 ");
  CHECK(spelled("memory=mapped null-stream-op=copy slices=3") == "K0 N K1 N K0 ");
  CHECK(spelled("order=breadth-first null-stream-op=kernel") == "U0 U1 K0 N K1 D0 D1 ");
}

TEST_CASE("slices cover the vector once, none empty and about even") {
  std::mt19937_64 random{GENERATE(range(0U, 300U))};
  const std::size_t elements = 1 + (random() % (std::size_t{1} << (random() % 34)));
  const std::size_t pieces = 1 + (random() % std::min<std::size_t>(elements, 300));
  const auto slices = workloads::cut_into_slices(elements, pieces);
  const double even = static_cast<double>(elements) / static_cast<double>(pieces);
  REQUIRE(slices.size() == pieces);
  std::size_t next = 0;
  CHECK(std::ranges::all_of(slices, [&](const workloads::slice& each) {
    return each.first == std::exchange(next, each.first + each.count) && each.count > 0 &&
           (even < 128 || each.first % 4 == 0) &&
           std::abs(static_cast<double>(each.count) - even) <= 1 + (even / 15);
  }));
  CHECK(next == elements);
}

TEST_CASE("tapered slices cover the vector once, and shrink by the taper while they can") {
  std::mt19937_64 random{GENERATE(range(0U, 300U))};
  const std::size_t grain = GENERATE(1U, 25U);
  const std::size_t grains = 1 + (random() % (std::size_t{1} << (random() % 30)));
  const std::size_t pieces = 1 + (random() % std::min<std::size_t>(grains, 100));
  const int taper = 10 + static_cast<int>(random() % 90);
  const auto slices = workloads::cut_into_slices(grains * grain, pieces, grain, taper);
  REQUIRE(slices.size() == pieces);
  std::size_t next = 0;
  CHECK(std::ranges::all_of(slices, [&](const workloads::slice& each) {
    return each.first == std::exchange(next, each.first + each.count) && each.count > 0 &&
           each.count % grain == 0;
  }));
  CHECK(next == grains * grain);
  if (pieces > 1 && slices[1].count > 1'000'000) {
    CHECK(static_cast<double>(slices[1].count) / static_cast<double>(slices[0].count) ==
          Approx(taper / 100.0).epsilon(0.01));
  }
}

}  // namespace
}  // namespace cotenant::testing
