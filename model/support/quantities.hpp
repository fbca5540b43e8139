#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// Quantities as people write them. The parsers ignore the locale, and throw input_error with the
// cause alone: the caller knows the setting's name and limits.
namespace cotenant::inline model {

using std::chrono::nanoseconds;

/// Every vector holds float32.
constexpr std::int64_t element_bytes = sizeof(float);

/// A finite number with an optional multiplier: 2.5, 1e6, 16Ki, 1 M.
double parse_number(std::string_view text);

/// The same, but whole.
std::int64_t parse_count(std::string_view text);

/// Elements per vector, from a count or from bytes (64MiB).
std::int64_t parse_size(std::string_view text);

/// A time with its unit: 200ms, 1.5 s.
nanoseconds parse_duration(std::string_view text);

/// The number before the sign in "2%".
double parse_percent(std::string_view text);

/// Exact, so that parse_count reads it back: 16Ki, 1M, 4097.
std::string count_text(std::int64_t count);

/// Exact, so that parse_duration reads it back.
std::string duration_text(nanoseconds duration);

/// Rounded for reading: "64 MiB".
std::string bytes_text(double bytes);

constexpr double to_seconds(nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr nanoseconds from_seconds(double seconds) {
  return std::chrono::round<nanoseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace cotenant::inline model
