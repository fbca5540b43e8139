#pragma once

#include <cstdint>

namespace cotenant::device {

/// Named ranges for a vendor's profiler. Without one attached they cost a test for null.
struct profiler_ranges {
  std::uint64_t (*begin_range)(const char* name) = nullptr;
  void (*end_range)(std::uint64_t range) = nullptr;

  [[nodiscard]] std::uint64_t begin(const char* name) const {
    return begin_range != nullptr ? begin_range(name) : 0;
  }
  void end(std::uint64_t range) const {
    if (end_range != nullptr) {
      end_range(range);
    }
  }
};

}  // namespace cotenant::device
