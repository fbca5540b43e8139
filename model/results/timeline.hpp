#pragma once

#include <cstdint>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "model/support/names.hpp"

namespace cotenant::inline model {

enum class engine : std::uint8_t { upload, kernel, download };
constexpr auto names_of(model::engine) { return names("upload", "kernel", "download"); }

/// One operation on the device, in nanoseconds on a clock that all workers share.
struct activity {
  int worker = 0;
  int stream = 0;
  model::engine engine = engine::kernel;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// A stretch of an uncounted trial, from 0 to `length_ns`, in which every worker was recorded.
struct timeline {
  /// False where operations were timed by events around them, and so include their waiting.
  bool exact = false;
  std::int64_t length_ns = 0;
  std::vector<activity> activities;
};

void to_json(json& array, const activity& value);
void from_json(const json& array, activity& value);
void to_json(json& object, const timeline& value);
void from_json(const json& object, timeline& value);

}  // namespace cotenant::inline model
