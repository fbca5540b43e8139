#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/timeline.hpp"
#include "model/support/immovable.hpp"

// What a vendor's tools can tell beyond the runtime. A back end may offer none of them.
namespace cotenant::device {

class condition_sensor : public immovable {
 public:
  /// Why the clocks are held down just now; empty if they are not.
  virtual std::optional<std::vector<std::string>> throttle_reasons() = 0;

  /// All processes on the device, ours included.
  virtual std::optional<int> process_count() = 0;
};

class activity_recorder : public immovable {
 public:
  /// The operations that have completed on the streams it was made for, which it numbers in order.
  virtual std::vector<activity> collect() = 0;
};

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
