// libFuzzer's way into the target that the build names.

#include <cstddef>
#include <cstdint>

#include "model/support/error.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cotenant::testing::COTENANT_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  } catch (const cotenant::input_error&) {  // NOLINT(bugprone-empty-catch): a refusal is no fault
  }
  return 0;
}
