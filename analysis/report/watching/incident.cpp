#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/watching/watching.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/watching/history.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::vector<change> changes_in(std::span<const snapshot> snapshots) {
  std::vector<change> changes;
  const snapshot nothing;
  for (const snapshot* before = &nothing; const snapshot& each : snapshots) {
    append(changes, changes_between(*std::exchange(before, &each), each));
  }
  return changes;
}

std::string change_text(const change& each) {
  switch (each.kind) {
    case change_kind::arrived:
      return each.subject + " arrived";
    case change_kind::left:
      return each.subject + " left";
    case change_kind::throttled:
      return "Throttled by " + each.subject;
    case change_kind::unthrottled:
      return "No longer throttled";
    case change_kind::drifted:
      return "Drift: " + drift_text(each.drift);
    case change_kind::drift_ended:
      return "No longer so: " + drift_text(each.drift);
  }
  return "";
}

/// "waited 62% of the time in 5 samples up to 12:05:40, most of all for b, through ...".
std::string episode_text(const waiting_episode& episode) {
  const std::string end = utc_text(episode.to_s);
  const bool is_same_day = end.starts_with(utc_text(episode.from_s).substr(0, 10));
  const std::string when = episode.bursts == 1 ? "one sample"
                                               : fmt::format("{} samples up to {}", episode.bursts,
                                                             is_same_day ? end.substr(11) : end);
  return fmt::format("waited {} of the time in {}, most of all for {}",
                     percent_text(episode.mean_share), when, cause_text(episode.cause));
}

table event_table(std::span<const snapshot> snapshots) {
  constexpr std::size_t most_rows = 200;
  std::vector<std::pair<double, std::vector<std::string>>> events;
  for (const change& each : changes_in(snapshots)) {
    events.push_back({each.time_s, {utc_text(each.time_s), each.device, change_text(each)}});
  }
  for (const waiting_episode& each : episodes_in(snapshots)) {
    events.push_back(
        {each.from_s,
         {utc_text(each.from_s), each.device, each.process + ' ' + episode_text(each)}});
  }
  std::ranges::stable_sort(events, {}, [](const auto& each) { return each.first; });
  table made{.caption = "Events",
             .columns = {{"time (UTC)", false}, {"device", false}, {"event", false}}};
  const std::size_t left_out = events.size() - std::min(events.size(), most_rows);
  for (auto& [time, row] : events | std::views::drop(left_out)) {
    made.rows.push_back(std::move(row));
  }
  if (left_out > 0) {
    made.notes.push_back(
        fmt::format("{} earlier ones are left out. JSON has every snapshot.", left_out));
  }
  return made;
}

/// All processes of one name on one device.
struct process_history {
  std::optional<std::int64_t> peak_bytes;
  std::vector<double> gpu_shares;
  std::vector<mark> waiting;  ///< Percent, by minutes from the start.
};

auto histories_in(std::span<const snapshot> snapshots) {
  first_seen_map<std::pair<std::string, std::string>, process_history> all;
  std::optional<double> last_sampled_s;
  for (const snapshot& now : snapshots) {
    const bool is_new = std::exchange(last_sampled_s, now.sampled_s) != now.sampled_s;
    const double minutes = (now.time_s - snapshots.front().time_s) / 60;
    for (const watched_device& device : now.devices) {
      for (const watched_process& each : device.known_processes()) {
        process_history& own = all[{device.device, each.name}];
        own.peak_bytes = std::max(own.peak_bytes, each.memory_bytes);
        if (is_new && each.gpu_share && each.waiting_share) {
          const double percent = 100 * *each.waiting_share;
          own.gpu_shares.push_back(*each.gpu_share);
          own.waiting.push_back({.x = minutes, .y = percent, .range = {percent, percent}});
        }
      }
    }
  }
  return all.entries();
}

table history_table(std::span<const snapshot> snapshots) {
  table made{.caption = "Processes",
             .columns = {{"device", false},
                         {"name", false},
                         {"peak memory"},
                         {"samples"},
                         {"mean GPU share"},
                         {"mean waiting"},
                         {"worst waiting"}}};
  for (const auto& [who, own] : histories_in(snapshots)) {
    const auto count = static_cast<double>(own.waiting.size());
    made.rows.push_back({who.first, who.second,
                         own.peak_bytes ? bytes_text(static_cast<double>(*own.peak_bytes)) : "-",
                         std::to_string(own.waiting.size())});
    append(made.rows.back(),
           own.waiting.empty()
               ? std::vector<std::string>(3, "-")
               : std::vector{percent_text(sum_of(own.gpu_shares, std::identity{}) / count),
                             percent_text(sum_of(own.waiting, &mark::y) / count / 100),
                             percent_text(std::ranges::max(own.waiting, {}, &mark::y).y / 100)});
  }
  return made;
}

/// The worst of each stretch, so that a short incident shows in a long history.
std::vector<mark> thinned(const std::vector<mark>& marks) {
  constexpr std::size_t most_marks = 500;
  const std::size_t step = (marks.size() / most_marks) + 1;
  std::vector<mark> kept;
  for (std::size_t first = 0; first < marks.size(); first += step) {
    kept.push_back(std::ranges::max(
        std::span{marks}.subspan(first, std::min(step, marks.size() - first)), {}, &mark::y));
  }
  return kept;
}

/// The worst come first.
std::vector<waiting_episode> worst_episodes(std::span<const snapshot> snapshots) {
  std::vector<waiting_episode> episodes = episodes_in(snapshots);
  std::ranges::stable_sort(episodes, std::greater{}, [](const waiting_episode& each) {
    return each.mean_share * each.bursts;
  });
  return episodes;
}

}  // namespace

std::vector<std::string> incident_conclusions(std::span<const snapshot> snapshots) {
  constexpr std::size_t most_named = 2;
  const std::vector<waiting_episode> episodes = worst_episodes(snapshots);
  std::vector<std::string> sentences;
  for (const waiting_episode& each : episodes | std::views::take(most_named)) {
    sentences.push_back(fmt::format("From {} UTC, {} on {} {}.", utc_text(each.from_s),
                                    each.process, each.device, episode_text(each)));
  }
  if (episodes.empty()) {
    const bool is_known = std::ranges::any_of(
        histories_in(snapshots), [](const auto& each) { return !each.second.waiting.empty(); });
    sentences.push_back(
        is_known ? fmt::format("No sample shows a process waiting for {} of the time or more.",
                               percent_text(notable_waiting_share))
                 : "Who waited for whom is unknown. That needs --sample, and an "
                   "observer in every process of a GPU.");
  }
  const std::vector<change> drifts = filtered(
      changes_in(snapshots), [](const change& each) { return each.kind == change_kind::drifted; });
  if (!drifts.empty()) {
    sentences.push_back(
        fmt::format("The machine drifted from its plan {} at {} UTC: {}.",
                    drifts.size() > 1 ? fmt::format("{} times, first", drifts.size()) : "once,",
                    utc_text(drifts.front().time_s), drift_text(drifts.front().drift)));
  }
  sentences.push_back(fmt::format("It was watched from {} to {} UTC.",
                                  utc_text(snapshots.front().time_s),
                                  utc_text(snapshots.back().time_s)));
  return sentences;
}

decision incident_decision(std::span<const snapshot> snapshots) {
  sentences conclusions = incident_conclusions(snapshots);
  decision made{.certainty = {conclusions.back(), "Watching sees who waits, but no latency."},
                .next = {"On that machine, see how it stands now",
                         {"launcher", "watch", "--once", "--sample"}}};
  conclusions.pop_back();
  made.result = std::move(conclusions);
  if (const auto& drift = snapshots.back().drift; drift && !drift->empty()) {
    made.action.emplace_back(
        "Bring the machine back to its plan, or place the fleet again for what runs now.");
  }
  if (const auto episodes = worst_episodes(snapshots); !episodes.empty()) {
    made.action.push_back(fmt::format("If {} misses its targets, keep it apart from {}.",
                                      episodes.front().process, episodes.front().cause.neighbour));
  }
  if (made.action.empty()) {
    made.action.emplace_back("Nothing that was seen calls for a change.");
  }
  return made;
}

document incident_document(std::span<const snapshot> snapshots, const std::vector<block>& charts,
                           bool unfolds) {
  document made{.title = "What was seen on the GPUs",
                .blocks = decision_blocks(incident_decision(snapshots))};
  append(made.blocks, charts);
  made.blocks.emplace_back(history_table(snapshots));
  if (table events = event_table(snapshots); !events.rows.empty()) {
    append(made.blocks, std::vector<block>{fold{"Details: every event", unfolds}, std::move(events),
                                           fold_end{}});
  }
  return made;
}

std::vector<chart> incident_charts(std::span<const snapshot> snapshots) {
  constexpr std::size_t most_series = 8;
  auto sampled = filtered(histories_in(snapshots),
                          [](const auto& each) { return each.second.waiting.size() > 1; });
  std::ranges::stable_sort(sampled, std::greater{},
                           [](const auto& each) { return sum_of(each.second.waiting, &mark::y); });
  chart made{.name = "waiting",
             .caption = "The share of its time that a process waited for others",
             .style = chart_style::curves,
             .x = {.label = "minutes from " + utc_text(snapshots.front().time_s) + " UTC"},
             .y = {.label = "waiting, %"}};
  constexpr int steps = 4;
  const double minutes = (snapshots.back().time_s - snapshots.front().time_s) / 60;
  for (int step = 0; step <= steps; ++step) {
    made.x.ticks.emplace_back(minutes * step / steps, rounded_text(minutes * step / steps, 2));
  }
  for (const auto& [who, own] : sampled | std::views::take(most_series)) {
    made.data.push_back({who.second + " on " + who.first, thinned(own.waiting)});
  }
  if (sampled.size() > most_series) {
    made.caption += fmt::format(", for the {} that waited most", most_series);
  }
  return made.data.empty() ? std::vector<chart>{} : std::vector{made};
}

}  // namespace cotenant::analysis
