#include "model/results/histogram.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include <boost/histogram/axis/regular.hpp>
#include <fmt/format.h>

#include "model/support/json.hpp"

namespace cotenant::inline model {
namespace {

namespace axis = boost::histogram::axis;

constexpr std::uint64_t largest_bucket_count = (1ULL << 48) - 1;
constexpr double ns_per_ms = 1e6;

const auto& latency_axis() {
  static const axis::regular<double, axis::transform::log, axis::null_type> scale(
      latency_buckets, 1, std::exp2(latency_octaves));
  return scale;
}

std::size_t bucket_of(double ns) {
  return std::min(static_cast<std::size_t>(latency_axis().index(std::max(ns, 1.0))),
                  latency_buckets - 1);
}

}  // namespace

void latency_recorder::record(nanoseconds latency, std::uint64_t times) {
  const std::int64_t ns = std::max<std::int64_t>(latency.count(), 1);
  counts[bucket_of(static_cast<double>(ns))] += times;
  min_ns = max_ns == 0 ? ns : std::min(min_ns, ns);
  max_ns = std::max(max_ns, ns);
  sum_ns += static_cast<double>(ns) * static_cast<double>(times);
}

latency_histogram::latency_histogram(const latency_recorder& recorder)
    : min_ns_(recorder.min_ns), max_ns_(recorder.max_ns), sum_ns_(recorder.sum_ns) {
  for (std::size_t index = 0; index < latency_buckets; ++index) {
    if (const std::uint64_t count = recorder.counts[index]; count != 0) {
      append(index, count);
    }
  }
  check_extremes();
}

latency_histogram latency_histogram::glimpse_of(const latency_recorder& recorder) {
  latency_histogram seen;
  seen.min_ns_ = std::max<std::int64_t>(recorder.min_ns, 1);
  seen.max_ns_ = std::max(recorder.max_ns, seen.min_ns_);
  seen.sum_ns_ = recorder.sum_ns;
  const std::size_t last = bucket_of(static_cast<double>(seen.max_ns_));
  for (std::size_t index = bucket_of(static_cast<double>(seen.min_ns_)); index <= last; ++index) {
    if (const std::uint64_t count = recorder.counts[index] & largest_bucket_count; count != 0) {
      seen.append(index, count);
    }
  }
  return seen;
}

void latency_histogram::append(std::uint64_t index, std::uint64_t count) {
  if (index >= latency_buckets || (!buckets_.empty() && index <= buckets_.back().index) ||
      count == 0 || count > largest_bucket_count) {
    throw input_error("a latency histogram has an impossible bucket");
  }
  buckets_.push_back(
      {.index = static_cast<std::uint16_t>(index), .count = count & largest_bucket_count});
  count_ += count;
}

void latency_histogram::check_extremes() const {
  if (count_ != 0 &&
      (min_ns_ < 1 || min_ns_ > max_ns_ || !std::isfinite(sum_ns_) || sum_ns_ <= 0)) {
    throw input_error("a latency histogram has impossible extremes");
  }
}

void latency_histogram::merge(const latency_histogram& other) {
  if (other.count_ == 0) {
    return;
  }
  latency_histogram sum;
  sum.min_ns_ = count_ == 0 ? other.min_ns_ : std::min(min_ns_, other.min_ns_);
  sum.max_ns_ = std::max(max_ns_, other.max_ns_);
  sum.sum_ns_ = sum_ns_ + other.sum_ns_;
  sum.buckets_.reserve(buckets_.size() + other.buckets_.size());
  auto mine = buckets_.cbegin();
  for (const bucket theirs : other.buckets_) {
    for (; mine != buckets_.cend() && mine->index < theirs.index; ++mine) {
      sum.append(mine->index, mine->count);
    }
    const bool in_both = mine != buckets_.cend() && mine->index == theirs.index;
    sum.append(theirs.index, theirs.count + (in_both ? (mine++)->count : 0));
  }
  for (; mine != buckets_.cend(); ++mine) {
    sum.append(mine->index, mine->count);
  }
  *this = std::move(sum);
}

std::optional<double> latency_histogram::quantile_ms(double share) const {
  if (count_ == 0) {
    return std::nullopt;
  }
  const auto lowest = static_cast<double>(min_ns_);
  const auto highest = static_cast<double>(max_ns_);
  // The tolerance keeps 0.07 x 100 from rounding up to rank 8.
  const double rank = std::ceil((share * static_cast<double>(count_)) - 1e-9);
  if (rank <= 1) {
    return lowest / ns_per_ms;
  }
  double below = 0;
  for (const bucket each : buckets_) {
    const auto inside = static_cast<double>(each.count);
    if (below + inside >= rank && rank < static_cast<double>(count_)) {
      // Interpolating keeps trials that share a bucket from seeming to have no spread at all.
      const double position = static_cast<double>(each.index) + ((rank - below - 0.5) / inside);
      return std::clamp(latency_axis().value(position), lowest, highest) / ns_per_ms;
    }
    below += inside;
  }
  return highest / ns_per_ms;
}

std::optional<double> latency_histogram::mean_ms() const {
  if (count_ == 0) {
    return std::nullopt;
  }
  return sum_ns_ / static_cast<double>(count_) / ns_per_ms;
}

std::uint64_t latency_histogram::count_above(double limit_ms) const {
  if (static_cast<double>(max_ns_) <= limit_ms * ns_per_ms) {
    return 0;
  }
  const std::size_t first = bucket_of(limit_ms * ns_per_ms);
  std::uint64_t count = 0;
  for (auto each = buckets_.rbegin(); each != buckets_.rend() && each->index >= first; ++each) {
    count += each->count;
  }
  return count;
}

latency_histogram::tail latency_histogram::above(double limit_ms) const {
  tail found;
  const auto highest = static_cast<double>(max_ns_);
  for (const bucket each : buckets_) {
    const auto index = static_cast<double>(each.index);
    if (std::min(latency_axis().value(index + 1), highest) > limit_ms * ns_per_ms) {
      found.count += each.count;
      found.sum_ms += static_cast<double>(each.count) *
                      std::min(latency_axis().value(index + 0.5), highest) / ns_per_ms;
    }
  }
  return found;
}

// Buckets are one string of "step:count" pairs: as JSON numbers they would be most of a report's
// parsing time.
void to_json(json& object, const latency_histogram& value) {
  std::string pairs;
  std::uint64_t previous = 0;
  for (const auto each : value.buckets_) {
    fmt::format_to(std::back_inserter(pairs), "{}{}:{}", pairs.empty() ? "" : " ",
                   each.index - previous, std::uint64_t{each.count});
    previous = each.index;
  }
  object = {{"min_ns", value.min_ns_},
            {"max_ns", value.max_ns_},
            {"sum_ns", value.sum_ns_},
            {"buckets", pairs}};
}

void from_json(const json& object, latency_histogram& value) {
  value = {};
  object.at("min_ns").get_to(value.min_ns_);
  object.at("max_ns").get_to(value.max_ns_);
  object.at("sum_ns").get_to(value.sum_ns_);
  std::string_view pairs = object.at("buckets").get_ref<const std::string&>();
  value.buckets_.reserve(static_cast<std::size_t>(std::ranges::count(pairs, ':')));
  const auto take_number = [&](char separator) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(pairs.data(), pairs.data() + pairs.size(), number);
    pairs.remove_prefix(static_cast<std::size_t>(end - pairs.data()));
    require(error == std::errc{} && (pairs.empty() || pairs.front() == separator),
            "a latency histogram is malformed");
    pairs.remove_prefix(pairs.empty() ? 0 : 1);
    return number;
  };
  for (std::uint64_t index = 0; !pairs.empty();) {
    index += take_number(':');
    value.append(index, take_number(' '));
  }
  value.check_extremes();
}

}  // namespace cotenant::inline model
