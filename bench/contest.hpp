#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/statistics/statistics.hpp"
#include "model/support/json_fwd.hpp"

// Bare loops and the launcher on CUDA, measured in turns, because the link drifts.
namespace cotenant::bench {

/// How long each side is measured, after 0.2 s of warm-up.
constexpr double window_s = 0.4;

struct reading {
  double per_second = 0;
  double median_us = 0;
};

/// One measurement, in fresh processes.
using measurement = std::function<reading()>;

/// `passes` is how many queries one pass over the bare loop's vectors is worth.
measurement bare(const std::string& mode, std::int64_t elements, int pieces, double passes = 1);
measurement launcher(const std::string& flags);

/// What the launcher prints for this command on CUDA.
json launcher_json(const std::string& arguments);

struct record {
  analysis::estimate per_second;
  analysis::estimate median_us;
};

/// Each goes `turns` times, forwards and backwards in turn, so that a steady drift favours none.
std::map<std::string, record> measure_in_turns(const std::map<std::string, measurement>& field,
                                               int turns);

}  // namespace cotenant::bench
