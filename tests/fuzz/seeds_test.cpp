// The fuzzers' targets without a fuzzer: on their seeds, on what once broke them, and on seeded
// changes to those.

#include <random>

#include "model/support/error.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

bool is_accepted(void (*target)(std::string_view), const std::string& bytes) {
  try {
    target(bytes);
    return true;
  } catch (const input_error&) {
    return false;
  }
}

TEST_CASE("any bytes are accepted or refused, and never crash") {
  const auto [name, target] =
      GENERATE(Catch::Generators::table<std::string, void (*)(std::string_view)>(
          {{"settings", fuzz_settings},
           {"command_line", fuzz_command_line},
           {"study", fuzz_study},
           {"results", fuzz_results},
           {"trace", fuzz_trace},
           {"token_stream", fuzz_token_stream},
           {"observer_messages", fuzz_observer_messages},
           {"program_output", fuzz_program_output}}));
  std::mt19937_64 random{name.size()};
  int accepted = 0;
  for (const auto& file : launcher::entries_of(source_file("tests/fuzz/seeds/" + name))) {
    const std::string seed = launcher::read_small_file(file).value_or("");
    INFO(file);
    accepted += is_accepted(target, seed) ? 1 : 0;
    for (int change = 0; change < 20; ++change) {
      std::string changed = seed;
      changed.replace(random() % seed.size(), random() % 3, seed, random() % seed.size(),
                      random() % 4);
      INFO(changed);
      CHECK_NOTHROW(is_accepted(target, changed));
    }
  }
  CHECK(accepted > 0);
}

}  // namespace
}  // namespace cotenant::testing
