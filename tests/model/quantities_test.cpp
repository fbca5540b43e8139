#include "model/support/quantities.hpp"

#include <random>

#include "model/support/error.hpp"
#include "model/support/unit_set.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("sizes read as people write them") {
  const auto [text, elements] =
      GENERATE(Catch::Generators::table<const char*, std::int64_t>({{"4096", 4096},
                                                                    {"16Ki", 16384},
                                                                    {" 16 ki ", 16384},
                                                                    {"16\u00a0Ki", 16384},
                                                                    {"1M", 1'000'000},
                                                                    {"1e6", 1'000'000},
                                                                    {"4.1M", 4'100'000},
                                                                    {"1.5Mi", 1'572'864},
                                                                    {"64MiB", 16 << 20},
                                                                    {"4kB", 1000},
                                                                    {"8B", 2}}));
  CHECK(parse_size(text) == elements);
}

TEST_CASE("what is no size is refused") {
  CHECK_THROWS_AS(parse_size(GENERATE("", "banana", "1.5", "3B", "1X", "nan", "inf", "1e400",
                                      "1e30", "0x10", "000", "1 2")),
                  input_error);
}

TEST_CASE("durations need a unit") {
  CHECK(parse_duration("1.5 s") == 1500ms);
  CHECK(parse_duration("200MS") == 200ms);
  CHECK(parse_duration("50µs") == 50us);
  CHECK(parse_duration("2min") == 120s);
  CHECK(parse_duration("0") == 0s);
  CHECK_THROWS_WITH(parse_duration("5"), contains("units"));
}

TEST_CASE("masks read from ranges and from hex") {
  CHECK(parse_unit_set("0-2, 8") == unit_set{0, 1, 2, 8});
  CHECK(parse_unit_set("0x107") == unit_set{0, 1, 2, 8});
  CHECK(mask_words({0, 33, 63}, 104) == std::vector<std::uint32_t>{1, 0x80000002, 0, 0});
  CHECK_THROWS_AS(parse_unit_set(GENERATE("", "0x", "0x0", "3-1", "1,,2", "-1", "0xg", "4096",
                                          "0-99999999999")),
                  input_error);
}

TEST_CASE("counts, durations and masks survive their own text") {
  std::mt19937_64 random{GENERATE(range(0U, 200U))};
  const auto number = static_cast<std::int64_t>((random() % 100'000) << (random() % 30));
  CHECK(parse_count(count_text(number)) == number);
  CHECK(parse_duration(duration_text(nanoseconds{number})).count() == number);
  unit_set mask;
  for (auto count = 1 + (random() % 200); count > 0; --count) {
    mask.insert(static_cast<int>(random() % 300));
  }
  CHECK(parse_unit_set(unit_set_text(mask)) == mask);
}

TEST_CASE("bytes are rounded for reading") {
  CHECK(bytes_text(4 << 20) == "4 MiB");
  CHECK(bytes_text(1020) == "1020 B");
  CHECK(bytes_text(85e9) == "79.2 GiB");
}

}  // namespace
}  // namespace cotenant::testing
