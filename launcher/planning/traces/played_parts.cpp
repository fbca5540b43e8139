#include "launcher/planning/traces/played_parts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "launcher/planning/traces/dates.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {

namespace {

/// A row is packed, so no reference may bind to its time.
nanoseconds time_of(const ipc::trace_row& row) {
  const std::int64_t time_ns = row.time_ns;
  return nanoseconds{time_ns};
}

using namespace std::chrono_literals;

/// One tenant's trace, from the moment at which the window opens.
struct playback {
  tenant_settings* settings;
  const loaded_trace* trace;
  nanoseconds begins{};

  [[nodiscard]] bool has_own_pace() const { return settings->rate.rule == rate_rule::closed; }
  [[nodiscard]] bool keeps_clock() const { return has_own_pace() && trace->has_clock; }

  [[nodiscard]] std::uint64_t rows_before(nanoseconds time) const {
    const auto rows = trace->stored.rows();
    const auto is_before = [&](ipc::trace_row row) { return row.time_ns < time.count(); };
    return static_cast<std::uint64_t>(std::ranges::partition_point(rows, is_before) - rows.begin());
  }
  [[nodiscard]] std::uint64_t rows_left() const {
    return trace->stored.rows().size() - rows_before(begins);
  }

  /// The window that would play all the rest. 0 while its rate is being sought.
  [[nodiscard]] double whole_window_s() const {
    const double delay_s = to_seconds(settings->start_delay);
    if (has_own_pace()) {
      return delay_s + (to_seconds(trace->ends - begins) / settings->replay_speed);
    }
    const double rate = settings->fixed_rate().value_or(0);
    return rate > 0 ? delay_s + (static_cast<double>(rows_left()) / rate) : 0;
  }
};

/// Traces that could not fit in one window were not recorded together.
nanoseconds origin_of(const playback& own, std::span<const playback> all) {
  nanoseconds origin = own.trace->begins;
  for (const playback& other : all) {
    if (own.keeps_clock() && other.keeps_clock() && other.trace->ends + 24h > own.trace->begins) {
      origin = std::min(origin, other.trace->begins);
    }
  }
  return origin;
}

nanoseconds moment_of(const std::string& from, nanoseconds origin) {
  if (const auto date = date_reader{false}.read(is_day(from) ? from + " 00:00" : from)) {
    require(*date + 24h > origin,
            fmt::format("replay-from: {} is over a day before the trace", in_quotes(from)));
    return std::max(*date, origin);
  }
  try {
    const nanoseconds offset = parse_duration(from);
    require(offset >= 0s && offset < 24h * 365 * 100, "is out of range");
    return origin + offset;
  } catch (const input_error& error) {
    throw input_error(fmt::format(
        "replay-from: {} {}; allowed: a time after the first arrival, such as 36h, or a date, such "
        "as 2024-05-12 14:00",
        in_quotes(from), error.what()));
  }
}

trace_facts played_part(const playback& each, double window_s) {
  const loaded_trace& trace = *each.trace;
  const tenant_settings& settings = *each.settings;
  const std::uint64_t first = each.rows_before(each.begins);
  const double own_s = window_s - to_seconds(settings.start_delay);
  trace_facts part{.arrivals = each.rows_left(),
                   .length_s = to_seconds(trace.ends - each.begins),
                   .first_row = first,
                   .all_arrivals = trace.stored.rows().size(),
                   .from_s = to_seconds(each.begins - trace.begins),
                   .spread_s = to_seconds(trace.spread),
                   .likely_counts = trace.likely_counts};
  const double rate = settings.rate.qps;
  if (own_s > 0 && each.has_own_pace()) {
    part.length_s = own_s * settings.replay_speed;
    part.arrivals = each.rows_before(each.begins + from_seconds(part.length_s)) - first;
  } else if (own_s > 0 && rate > 0) {
    const auto fitting = static_cast<std::uint64_t>(std::max(std::round(rate * own_s), 1.0));
    if (fitting < part.arrivals) {
      const nanoseconds next = time_of(trace.stored.rows()[first + fitting]);
      part.arrivals = fitting;
      part.length_s = to_seconds(std::max(next - each.begins, 1ns));
    } else if (fitting > part.arrivals) {
      part.pause_s = part.length_s * ((rate * own_s / static_cast<double>(part.arrivals)) - 1);
    }
  }
  return part;
}

void check_played(const playback& each, const trace_facts& part, nanoseconds origin) {
  if (part.arrivals > 0) {
    return;
  }
  const auto rows = each.trace->stored.rows();
  const bool is_over = part.first_row == rows.size();
  const nanoseconds nearest = time_of(rows[part.first_row - (is_over ? 1 : 0)]);
  throw input_error(
      fmt::format("replay: {}: no arrival falls in the window; the {} is at --replay-from {}",
                  printable(each.settings->replay.value_or("")), is_over ? "last" : "next",
                  duration_text(std::chrono::floor<std::chrono::seconds>(nearest - origin))));
}

}  // namespace

void choose_played_parts(model::scenario& scenario, std::span<const loaded_trace* const> traces,
                         std::optional<nanoseconds> duration) {
  std::vector<playback> all;
  for (std::size_t tenant = 0; tenant < traces.size(); ++tenant) {
    if (traces[tenant] != nullptr) {
      all.push_back({&scenario.tenants[tenant].settings, traces[tenant]});
    }
  }
  double window_s = 0;
  for (playback& each : all) {
    each.begins = moment_of(each.settings->replay_from.value_or("0"), origin_of(each, all));
    window_s = std::max(window_s, each.whole_window_s());
  }
  window_s = duration ? std::min(window_s, to_seconds(*duration)) : window_s;
  for (const playback& each : all) {
    const trace_facts part = played_part(each, window_s);
    check_played(each, part, origin_of(each, all));
    each.settings->inputs.trace = part;
  }
}

ipc::trace_part part_for_workers(const loaded_trace& trace, const trace_facts& played) {
  // Rounding must not put the first arrival before the window.
  const std::int64_t first_ns = trace.stored.rows()[played.first_row].time_ns;
  return {.rows_path = trace.stored.rows_path(),
          .cells_path = trace.stored.cells_path(),
          .columns = trace.columns,
          .first_row = played.first_row,
          .rows = played.arrivals,
          .begins_ns = std::min((trace.begins + from_seconds(played.from_s)).count(), first_ns),
          .length_s = played.length_s,
          .pause_s = played.pause_s,
          .is_cut = played.first_row + played.arrivals < trace.stored.rows().size()};
}

}  // namespace cotenant::launcher
