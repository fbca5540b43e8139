#include "analysis/windows/course.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "analysis/lists.hpp"
#include "analysis/windows/series.hpp"

namespace cotenant::analysis {
namespace {

double mean_latency(const flow_counts& part) { return part.latency_s / part.answered; }

double mean_crowd(const flow_counts& part) { return part.crowds / part.answered; }

bool all_have_answers(std::span<const flow_counts> parts) {
  return std::ranges::all_of(parts, [](const flow_counts& each) { return each.answered > 0; });
}

/// Whether the mean latency has stayed the same. A backlog that grows by some share of the arrivals
/// makes it rise by that share of the time.
bool is_level(std::span<const flow_counts> quarters, double seconds) {
  constexpr double tolerated_slope = 0.001;
  constexpr double fewest_answers = 5;
  if (std::ranges::min(quarters, {}, &flow_counts::answered).answered < fewest_answers) {
    return false;
  }
  const auto [least, most] = std::ranges::minmax(quarters | std::views::transform(mean_latency));
  // A queue behind long answers shows only once it has been answered too.
  const double gap_s = seconds / sum_of(quarters, &flow_counts::answered);
  return seconds >= 2 * most &&
         most - least <= std::min(tolerated_slope * seconds, std::max(0.03 * most, gap_s));
}

/// Whether the last part's latency lies well outside those of the parts before it.
bool is_drifting(std::span<const flow_counts> parts) {
  constexpr double tolerated_ratio = 1.15;
  if (!all_have_answers(parts)) {
    return false;
  }
  const auto [least, most] =
      std::ranges::minmax(parts.first(parts.size() - 1) | std::views::transform(mean_latency));
  const double last = mean_latency(parts.back());
  return last > tolerated_ratio * most || tolerated_ratio * last < least;
}

}  // namespace

void course::add(double time_s, std::span<const worker_reading> workers) {
  reading& added = readings_.emplace_back(reading{.time_s = time_s});
  holdup_ = {};
  for (const worker_reading& worker : workers) {
    added.flow = added.flow.plus(worker.flow);
    holdup_.merge(worker.counted.holdup);
    for (std::size_t kind = 0; kind < latency_kinds && time_s > opens_s_; ++kind) {
      if (const auto* const latency = worker.counted.latencies(static_cast<latency_kind>(kind))) {
        added.window.at(kind).merge(*latency);
      }
    }
  }
  first_holdup_s_ = added.flow.holdups == 0 ? time_s : first_holdup_s_;
}

void course::thin_out() {
  const std::size_t last = readings_.size() - 1;
  std::vector<reading> kept;
  for (std::size_t index = 0; index <= last; ++index) {
    if (index % 2 == 0 || index == last) {
      kept.push_back(std::move(readings_[index]));
    }
  }
  readings_ = std::move(kept);
}

void course::reopen(double opens_s) {
  opens_s_ = opens_s;
  for (reading& each : readings_) {
    each.window = {};
  }
}

flow_counts course::between(double from_s, double to_s) const {
  const auto until = [&](double time_s) {
    return std::prev(std::ranges::upper_bound(readings_, time_s, {}, &reading::time_s))->flow;
  };
  return until(to_s).plus(until(from_s), -1);
}

std::vector<flow_counts> course::parts_since(double from_s, int count) const {
  const double length_s = std::max(readings_.back().time_s - from_s, 0.0) / count;
  return mapped(std::views::iota(0, count), [&](int part) {
    return between(from_s + (part * length_s),
                   part + 1 == count ? HUGE_VAL : from_s + ((part + 1) * length_s));
  });
}

std::span<const course::reading> course::readings_of_window() const {
  return {std::prev(std::ranges::upper_bound(readings_, opens_s_, {}, &reading::time_s)),
          readings_.end()};
}

double course::load_of(const flow_counts& part) const {
  return part.holdups > 0 ? queries_per_holdup_ * part.holdup_s / part.holdups : 0;
}

std::optional<double> course::end_of_transient() const {
  return std::max(end_of_change(), end_of_filling());
}

/// A server with many requests in flight takes some latencies to fill, even if noise hides that.
std::optional<double> course::end_of_filling() const {
  constexpr double latencies_to_fill = 2.5;
  constexpr double most_filling_load = 1.15;
  const reading& now = readings_.back();
  const flow_counts later = between(now.time_s / 2, HUGE_VAL);
  const double least_crowd =
      queries_per_holdup_ * now.window.front().quantile_ms(0).value_or(0) / 1e3;
  if (least_crowd < 2 || later.answered == 0 || load_of(later) > most_filling_load) {
    return std::nullopt;
  }
  const double end_s = latencies_to_fill * mean_latency(later);
  return end_s > 1.5 * opens_s_ && end_s < now.time_s && !is_rising() ? std::optional{end_s}
                                                                      : std::nullopt;
}

std::optional<double> course::end_of_change() const {
  // A mean of a few latencies says too little, so readings are joined until they hold enough.
  const double fewest_answers = std::clamp(total().answered / 40, 1.0, 1000.0);
  std::vector<double> latencies;
  std::vector<double> ends_s;
  flow_counts before;
  for (const reading& each : readings_) {
    if (const flow_counts part = each.flow.plus(before, -1); part.answered >= fewest_answers) {
      latencies.push_back(mean_latency(part));
      ends_s.push_back(each.time_s);
      before = each.flow;
    }
  }
  const std::size_t count = length_of_transient(latencies);
  if (count == 0) {
    return std::nullopt;
  }
  // The backlog of an overload may pause, but it has not settled.
  constexpr double most_steady_load = 1.05;
  const double end_s = ends_s[count - 1];
  const double steady_s = readings_.back().time_s - end_s;
  const flow_counts start = between(0, end_s);
  const flow_counts rest = between(end_s, HUGE_VAL);
  // A long queue is bad luck that must count, unless the queries were also served more slowly.
  const bool was_cold =
      mean_latency(start) > 1.5 * mean_latency(rest) && load_of(start) > 1.3 * load_of(rest);
  // A queue's length wanders, so only a long steady stretch shows that it was filling.
  const bool was_filling = mean_latency(start) < mean_latency(rest) && steady_s >= end_s / 2;
  return (queries_per_holdup_ == 0 || was_cold || was_filling) &&
                 steady_s >= 2 * latencies.back() && load_of(rest) < most_steady_load
             ? std::optional{end_s}
             : std::nullopt;
}

/// In a server that is filling, more requests in flight bring more throughput, so its load falls
/// toward 1. Under overload it stays where it is, and only the latency grows.
bool course::is_rising() const {
  const std::vector<flow_counts> quarters = parts_since(first_holdup_s_, 4);
  const std::span<const flow_counts> later = std::span{quarters}.subspan(1);
  if (std::ranges::any_of(later, [](const flow_counts& each) { return each.holdups < 1; })) {
    return false;
  }
  const auto excess = [&](const flow_counts& part) { return load_of(part) - 1; };
  const double least_rise_s = 0.01 * (readings_.back().time_s - first_holdup_s_) / 4;
  const double added_load = queries_per_holdup_ * (mean_latency(later[2]) - mean_latency(later[0]));
  return added_load >= mean_crowd(later[2]) - mean_crowd(later[0]) &&
         mean_latency(later[1]) - mean_latency(later[0]) > least_rise_s &&
         mean_latency(later[2]) - mean_latency(later[1]) > least_rise_s && excess(later[2]) > 0 &&
         excess(later[2]) >= 0.8 * excess(later[0]);
}

/// In a full queue each further request adds a whole holdup to the latency, and in a batch less.
bool course::gains_from_crowding() const {
  constexpr double most_added_load = 0.9;
  constexpr double fewest_latencies = 4;
  std::vector<flow_counts> parts =
      filtered(parts_since(opens_s_, 24), [](const flow_counts& each) { return each.crowds > 0; });
  // Only the fuller half tells, since a queue with free slots adds nothing either.
  std::ranges::sort(parts, std::greater{}, mean_crowd);
  parts.resize(parts.size() / 2);
  return !parts.empty() &&
         readings_.back().time_s - opens_s_ >= fewest_latencies * mean_latency(parts.front()) &&
         queries_per_holdup_ *
                 greatest_slope(mapped(parts, mean_crowd), mapped(parts, mean_latency)) <
             most_added_load;
}

latency_trend course::trend() const {
  constexpr double fewest_time_outs = 10;
  const std::vector<flow_counts> quarters = parts_since(opens_s_, 4);
  if (const flow_counts& last = quarters.back();
      queries_per_holdup_ > 0 && last.timed_out > std::max(last.answered, fewest_time_outs)) {
    return latency_trend::swamped;
  }
  const double middle_s = (opens_s_ + readings_.back().time_s) / 2;
  if (is_level(parts_since(middle_s, 4), readings_.back().time_s - middle_s)) {
    return latency_trend::level;
  }
  if (is_rising()) {
    return latency_trend::rising;
  }
  // What a program left undone while it was cold is still to be worked off.
  constexpr double fewest_holdups = 20;
  const bool has_sped_up =
      std::min(quarters.front().holdups, quarters.back().holdups) >= fewest_holdups &&
      (load_of(quarters.front()) > 1.5 * load_of(quarters.back()) ||
       (load_of(quarters.front()) > 1 &&
        quarters.back().answered > 1.5 * quarters.front().answered));
  return has_sped_up || is_drifting(parts_since(middle_s, 3)) ? latency_trend::drifting
                                                              : latency_trend::unknown;
}

double course::clustering(latency_kind kind) const {
  constexpr double fewest_slow = 5;
  const auto own = static_cast<std::size_t>(kind);
  const latency_histogram& all = readings_.back().window.at(own);
  const auto queries = static_cast<double>(all.count());
  double most = 1;
  for (const double tail : {0.2, 0.05, 0.01}) {
    const double level = all.quantile_ms(1 - tail).value_or(0);
    const auto slow = static_cast<double>(all.count_above(level));
    if (slow < fewest_slow || slow > queries - fewest_slow) {
      continue;
    }
    const auto sums = mapped(readings_of_window(), [&](const reading& each) {
      return running_sum{static_cast<double>(each.window.at(own).count()),
                         static_cast<double>(each.window.at(own).count_above(level))};
    });
    most = std::max(most, variance_of_sum(sums) / (slow * (1 - (slow / queries))));
  }
  return most;
}

double course::holdup_clustering() const {
  const auto sums = mapped(readings_of_window(), [](const reading& each) {
    return running_sum{each.flow.holdups, each.flow.holdup_s};
  });
  const double if_independent =
      holdup_.sum_of_squares -
      (holdup_.sum_s * holdup_.sum_s / std::max(static_cast<double>(holdup_.count), 1.0));
  return if_independent > 0 ? std::max(variance_of_sum(sums) / if_independent, 1.0) : 1;
}

course_record course::record() const {
  course_record made{.trend = trend(),
                     .gains_from_crowding = gains_from_crowding(),
                     .holdup_clustering = holdup_clustering()};
  for (std::size_t kind = 0; kind < latency_kinds; ++kind) {
    made.clustering.at(kind) = clustering(static_cast<latency_kind>(kind));
  }
  return made;
}

}  // namespace cotenant::analysis
