#include "analysis/runs/joining/merge.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "analysis/runs/joining/run_identity.hpp"
#include "analysis/runs/joining/score_units.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// A key for each point of a file, which says what it measures. For pooling it includes what its
/// `auto` settings chose. Equal points, as when a setting is compared with itself, are numbered
/// apart.
std::vector<std::string> keys_of(const results& file, bool for_pooling) {
  std::map<std::string, int> seen;
  std::vector<std::string> keys;
  for (const point& each : file.points) {
    auto key =
        fmt::format("{}{}{}", name_of(each.role),
                    workloads::identity_of(for_pooling ? workloads::as_run(each) : each.scenario),
                    for_pooling ? each.case_name : "");
    // A seed that labels a point cannot be pooled with another.
    for (const auto& axis : file.runs.front().axes) {
      if (const auto* spec = workloads::find_setting(axis);
          spec != nullptr && spec->scope == setting_scope::method) {
        key += axis + spec->display(each.scenario.settings_of(0));
      }
    }
    keys.push_back(fmt::format("{}#{}", key, seen[key]++));
  }
  return keys;
}

/// A key for each point that leaves out how its program is found and how long it is measured, since
/// a path or a port often changes between two runs. Where those tell a file's points apart, they
/// stay.
std::vector<std::string> loose_keys_of(const results& file) {
  results blurred{.runs = file.runs};
  for (const point& each : file.points) {
    blurred.points.push_back({.role = each.role, .scenario = each.scenario});
  }
  for (const std::string name :
       {"command", "url", "ready", "folder", "env", "duration", "warmup"}) {
    const setting_spec& spec = workloads::setting_named(name);
    const bool is_axis = std::ranges::any_of(file.runs.front().axes, [&](const std::string& axis) {
      return split(axis, '.').back() == name;
    });
    for (point& each : blurred.points) {
      for (std::size_t tenant = 0; !is_axis && tenant < each.scenario.tenants.size(); ++tenant) {
        model::settings settings = each.scenario.settings_of(tenant);
        spec.set(settings, spec.get(workloads::default_settings()));
        settings.inputs.checksums.erase(name);
        each.scenario.assign(tenant, settings);
      }
    }
  }
  std::map<std::string, int> seen;
  std::vector<std::string> keys;
  for (const std::string& key : keys_of(blurred, false)) {
    const std::string named = key.substr(0, key.rfind('#')) + file.points[keys.size()].case_name;
    keys.push_back(fmt::format("{}#{}", named, seen[named]++));
  }
  return keys;
}

/// For each point of `after`, the point of `before` that it is compared with: one that is equal, or
/// else one that is equal by the loose key.
std::vector<std::optional<std::size_t>> matches_between(const results& before,
                                                        const results& after) {
  std::vector<std::optional<std::size_t>> matches(after.points.size());
  const auto match_by = [&](const std::vector<std::string>& old_keys,
                            const std::vector<std::string>& new_keys) {
    std::map<std::string, std::size_t> free;
    for (std::size_t index = 0; index < old_keys.size(); ++index) {
      free.emplace(old_keys[index], index);
    }
    for (const auto& taken : matches) {
      free.erase(taken ? old_keys[*taken] : "");
    }
    for (std::size_t index = 0; index < new_keys.size(); ++index) {
      if (const auto found = free.find(new_keys[index]); !matches[index] && found != free.end()) {
        matches[index] = found->second;
      }
    }
  };
  match_by(keys_of(before, false), keys_of(after, false));
  match_by(loose_keys_of(before), loose_keys_of(after));
  return matches;
}

std::size_t trial_count(const model::results& file) {
  std::size_t count = 0;
  for (const point& each : file.points) {
    count += each.trials.size();
  }
  return count;
}

/// Whether a point has figures. A failed trial takes them away, but must not take those of another
/// run.
bool is_sound(const point& each) {
  return !each.trials.empty() && each.standing_failure() == nullptr;
}

void pool_into(point& pooled, point more) {
  if (is_sound(more) && pooled.standing_failure() != nullptr) {
    more.run = pooled.run;
    more.failed_runs = std::move(pooled.failed_runs);
    std::swap(pooled, more);
  }
  if (const trial* const failure = more.standing_failure();
      failure != nullptr && is_sound(pooled)) {
    pooled.failed_runs.push_back(failure->error.value_or(""));
    return;
  }
  // A pilot's failure that a later attempt mended is dropped. Renumbered, it would seem to stand.
  for (point* each : {&pooled, &more}) {
    if (each->standing_failure() == nullptr) {
      std::erase_if(each->trials,
                    [&](const trial& one) { return one.error && one.repeat >= each->repeats; });
    }
  }
  // Repeats are renumbered, or one run's success would seem to mend another's failure.
  int offset = pooled.repeats;
  for (const trial& each : pooled.trials) {
    offset = std::max(offset, each.repeat + 1);
  }
  for (trial& each : more.trials) {
    each.repeat += offset;
    pooled.trials.push_back(std::move(each));
  }
  pooled.repeats += more.repeats;
  pooled.queues.merge(more.queues);
  pooled.counters_alone.merge(more.counters_alone);
  std::ranges::move(more.experiments, std::back_inserter(pooled.experiments));
  std::ranges::move(more.untested, std::back_inserter(pooled.untested));
  if (pooled.observed.empty()) {
    pooled.observed = std::move(more.observed);
  }
  if (!pooled.timeline) {
    pooled.timeline = std::move(more.timeline);
  }
}

void renumber_references(model::results& file, const std::vector<std::size_t>& moved_to) {
  for (point& each : file.points) {
    for (experiment& test : each.experiments) {
      test.control = moved_to[test.control];
      test.treated = moved_to[test.treated];
    }
    if (const auto mirrored = each.mirrors) {
      each.mirrors = moved_to[*mirrored];
    }
  }
  for (comparison_request& request : file.comparisons) {
    request.baseline = moved_to[request.baseline];
    request.candidate = moved_to[request.candidate];
  }
  for (run_header& run : file.runs) {
    for (placed_gpu& gpu :
         run.placement ? std::span{run.placement->gpus} : std::span<placed_gpu>{}) {
      gpu.point = moved_to[gpu.point];
      if (const auto measured = gpu.measured_point) {
        gpu.measured_point = moved_to[*measured];
      }
    }
  }
}

/// A pooled point is judged by its first run's probes, and that run may have made none.
void share_probes(run_header& first, const run_header& later) {
  for (const device_probe& probe : later.probes) {
    if (std::ranges::count(first.probes, probe.device, &device_probe::device) == 0) {
      first.probes.push_back(probe);
    }
  }
}

/// Whether a point's trials are meaningful only beside the other points of its own run.
bool cannot_be_pooled(const point& each, const run_header& run) {
  // The arms of an experiment were interleaved with each other only, each search finds its own
  // answer, and ranks that ran the whole study are there to be told apart.
  return each.role == point_role::experiment || each.role == point_role::candidate ||
         each.scenario.tenant_seeking_rate() || each.mirrors || run.search || run.goal ||
         run.fleet || (run.part && run.part->whole_study);
}

/// Moves a file's points into `all`; one whose key is in `known` joins the point already there.
void absorb(model::results& results, model::results file,
            std::map<std::string, std::size_t>& known) {
  const auto keys = keys_of(file, true);
  const std::string setup = setup_of(file.runs.front());
  std::vector<std::size_t> moved_to;
  for (std::size_t next = results.points.size(); const point& each : file.points) {
    const std::string& scope =
        cannot_be_pooled(each, file.runs.front()) ? file.runs.front().id : setup;
    const auto [entry, is_new] = known.emplace(
        fmt::format("{}{}{}", scope, each.refusal.has_value(), keys[moved_to.size()]), next);
    moved_to.push_back(entry->second);
    next += is_new ? 1 : 0;
  }
  renumber_references(file, moved_to);
  for (auto place = moved_to.cbegin(); point & each : file.points) {
    each.run = results.runs.size();
    for (trial& measured : each.trials) {
      unify_score_units(results, each.scenario, measured);
    }
    if (*place == results.points.size()) {
      results.points.push_back(std::move(each));
    } else {
      share_probes(results.runs.at(results.points[*place].run), file.runs.front());
      pool_into(results.points[*place], std::move(each));
    }
    ++place;
  }
  for (const comparison_request& request : file.comparisons) {
    const auto same = [&](const comparison_request& other) {
      return other.baseline == request.baseline && other.candidate == request.candidate &&
             other.metric == request.metric;
    };
    if (results.runs.empty() || std::ranges::none_of(results.comparisons, same)) {
      results.comparisons.push_back(request);
    }
  }
  results.runs.push_back(std::move(file.runs.front()));
}

/// Sorts the points as their study lists them. They were dealt out to its parts in turn, and the
/// parts' files come in any order.
void restore_study_order(model::results& results) {
  const auto& first = results.runs.front().part;
  if (!first || !std::ranges::all_of(results.runs, [&](const run_header& run) {
        return run.part && run.part->belongs_with(*first);
      })) {
    return;
  }
  std::vector<std::size_t> order(results.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return results.points[index].place_in_study.value_or(SIZE_MAX);
  });
  std::vector<std::size_t> moved_to(order.size());
  std::vector<point> sorted;
  for (const std::size_t index : order) {
    moved_to[index] = sorted.size();
    sorted.push_back(std::move(results.points[index]));
  }
  results.points = std::move(sorted);
  renumber_references(results, moved_to);
  std::ranges::stable_sort(results.comparisons, {}, &comparison_request::candidate);
}

/// The files without copies of one run. Of two copies, the one that was resumed further is kept.
std::vector<results> distinct_runs(std::vector<results> files) {
  std::vector<results> distinct;
  for (results& file : files) {
    const auto twin = std::ranges::find(distinct, file.runs.front().id,
                                        [](const results& each) { return each.runs.front().id; });
    if (twin == distinct.end()) {
      distinct.push_back(std::move(file));
    } else if (trial_count(file) > trial_count(*twin)) {
      *twin = std::move(file);
    }
  }
  return distinct;
}

void mark_as_run(results& file, std::size_t number) {
  for (point& each : file.points) {
    for (trial& measured : each.trials) {
      measured.compared_run = number;
    }
  }
}

/// One side of a comparison as one file, under its first run's header.
results join_runs(std::vector<results> files) {
  if (files.size() == 1) {
    return std::move(files.front());
  }
  for (std::size_t number = 0; results & file : files) {
    mark_as_run(file, number++);
  }
  results side = std::move(files.front());
  std::map<std::string, std::size_t> places;
  for (const std::string& key : keys_of(side, false)) {
    places.emplace(key, places.size());
  }
  for (results& file : std::span{files}.subspan(1)) {
    const auto keys = keys_of(file, false);
    for (std::size_t index = 0; point & each : file.points) {
      const std::string& key = keys[index++];
      each.experiments.clear();
      each.mirrors.reset();
      if (places.contains(key)) {
        pool_into(side.points[places.at(key)], std::move(each));
      } else if (each.role == point_role::main) {
        places.emplace(key, side.points.size());
        side.points.push_back(std::move(each));
      }
    }
  }
  side.runs.front().source += " and " + counted(std::ssize(files) - 1, "other file");
  return side;
}

}  // namespace

results merge_results(std::vector<results> files) {
  model::results results;
  std::map<std::string, std::size_t> known;
  for (model::results& file : distinct_runs(std::move(files))) {
    absorb(results, std::move(file), known);
  }
  restore_study_order(results);
  return results;
}

results pair_results(std::vector<results> old_runs, std::vector<results> new_runs,
                     const std::optional<std::string>& metric, double margin) {
  old_runs = distinct_runs(std::move(old_runs));
  new_runs = distinct_runs(std::move(new_runs));
  const std::size_t fewest_runs = std::min(old_runs.size(), new_runs.size());
  model::results before = join_runs(std::move(old_runs));
  model::results after = join_runs(std::move(new_runs));
  const auto matches = matches_between(before, after);
  const std::size_t first_candidate = before.points.size();

  model::results results{.paired = true, .fewest_runs_compared = fewest_runs};
  for (model::results* file : {&before, &after}) {
    std::map<std::string, std::size_t> none_known;
    file->comparisons.clear();
    absorb(results, std::move(*file), none_known);
  }
  for (std::size_t index = first_candidate; const auto& match : matches) {
    if (match && results.points[index].role == point_role::main) {
      results.comparisons.push_back({.baseline = *match,
                                     .candidate = index,
                                     .by = "run",
                                     .metric = metric,
                                     .margin = margin});
    }
    ++index;
  }
  return results;
}

std::vector<std::size_t> unmatched_points(const model::results& paired) {
  std::set<std::size_t> matched;
  for (const auto& request : paired.comparisons) {
    matched.insert({request.baseline, request.candidate});
  }
  std::vector<std::size_t> unmatched;
  for (std::size_t index = 0; index < paired.points.size(); ++index) {
    if (paired.points[index].role == point_role::main && !matched.contains(index)) {
      unmatched.push_back(index);
    }
  }
  return unmatched;
}

}  // namespace cotenant::analysis
