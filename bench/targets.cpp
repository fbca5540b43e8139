// The launcher against the link's limit and against bare CUDA loops, on the card at hand.
// Usage: bench-targets [TURNS [GROUP...]], where the groups are 64Mi, 1Mi, 32Ki, 16Ki and shared.

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/contest.hpp"
#include "bench/support.hpp"
#include "model/support/json.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"

namespace cotenant::bench {
namespace {

// Sixty points can run; the ring with pinned memory is refused.
constexpr const char* stated_grid =
    "--streams 1 --sharing processes,mps,threads --memory pinned,mapped "
    "--submit streams,graph,ring --inflight 1,2,4,16";

class target_table {
 public:
  explicit target_table(int turns) : turns_(turns) {
    const json device =
        launcher_json("--size 4 --duration 1ms --repeats 1 --no-probe")["machine"]["devices"][0];
    result_.caption = fmt::format("{}, driver {}; {} each", device["name"].get<std::string>(),
                                  device["driver"].get<std::string>(), counted(turns, "turn"));
  }

  void large_queries() {
    const auto records = at_size(
        "64Mi",
        {{"sliced", launcher("--size 64Mi --order by-engine --slices auto --uploads joined")},
         {"mapped", launcher("--size 64Mi --memory mapped --streams 1")},
         {"resident", launcher("--size 64Mi --memory resident --streams 1")},
         {"copy", bare("copy", parse_count("64Mi"), 1, 2.0 / 3)}});
    add_rate("64Mi, one in flight, by-engine, slices auto, joined", "link limit", records, "sliced",
             0.97);
    add_rate("64Mi, one in flight, mapped", "link limit", records, "mapped", 0.97);
    add_rate("64Mi, resident", "a copy of as many bytes", records, "resident", std::nullopt,
             "copy");
  }

  void medium_queries() {
    const auto records = at_size(
        "1Mi",
        {{"tuned", launcher(tuned("--size 1Mi"))},
         {"mapped", launcher("--size 1Mi --memory mapped --streams 1")},
         {"ring", launcher("--size 1Mi --memory mapped --streams 1 --submit ring --slices 4")}});
    add_rate("1Mi, tuned", "link limit", records, "tuned", 0.98);
    add_rate("1Mi, one in flight, mapped", "link limit", records, "mapped", 0.9);
    add_rate("1Mi, one in flight, ring of 4 slices", "link limit", records, "ring", 0.9);
  }

  void queries_between() {
    add_rate("32Ki, tuned", "link limit",
             at_size("32Ki", {{"tuned", launcher(tuned("--size 32Ki"))}}), "tuned", 0.9);
  }

  void small_queries() {
    const auto records = at_size(
        "16Ki", {{"tuned", launcher(tuned("--size 16Ki"))},
                 {"ring", launcher("--size 16Ki --memory mapped --submit ring --streams 1")},
                 {"textbook pipeline", bare("pipeline", parse_count("16Ki"), 4)},
                 {"one kernel", bare("mapped", parse_count("16Ki"), 1)}});
    add_rate("16Ki, one process, tuned", "link limit", records, "tuned", 0.5);
    add_rate("16Ki, one process, tuned", "textbook pipeline", records, "tuned", 10);
    add_row("16Ki, one in flight, ring: median µs", "bare mapped kernel",
            records.at("ring").median_us, records.at("one kernel").median_us, 1, false);
  }

  void shared_device() {
    const std::string work = "--procs 4 --size 16Ki";
    const auto leaders = leaders_of_grid(work);
    std::map<std::string, measurement> field{{"tuned", launcher(tuned(work))},
                                             {"--streams 2", launcher(work + " --streams 2")}};
    for (const std::string& flags : leaders) {
      field.emplace(flags, launcher(fmt::format("{} {}", work, flags)));
    }
    record_map records = measure_in_turns(field, turns_);
    const std::string best = std::ranges::max(
        leaders, {}, [&](const std::string& flags) { return records.at(flags).per_second.mean; });
    records["best of the grid"] = records.at(best);
    result_.notes.push_back(fmt::format("The grid is {}. Its best is {}.", stated_grid, best));
    add_rate("16Ki, 4 workers, tuned", "--streams 2", records, "tuned", 20);
    add_rate("16Ki, 4 workers, tuned", "best of the grid", records, "tuned", 0.95);
  }

  [[nodiscard]] const analysis::table& result() const { return result_; }

 private:
  using record_map = std::map<std::string, record>;

  /// Holds the contest with the link's limit and the plain pipeline in it too.
  record_map at_size(const std::string& size, std::map<std::string, measurement> field) {
    const std::int64_t elements = parse_count(size);
    const std::int64_t moved = std::max(elements, parse_count("4Mi"));
    const double queries = static_cast<double>(moved) / static_cast<double>(elements);
    const int short_pieces = moved > elements ? 4 : 32;
    const std::map<std::string, measurement> link{
        {"long copies", bare("link-copies", moved, short_pieces / 4, queries)},
        {"short copies", bare("link-copies", moved, short_pieces, queries)},
        {"mapped kernels", bare("link-mapped", moved, short_pieces, queries)}};
    field.insert(link.begin(), link.end());
    field.emplace("bare loop", bare("pipeline", elements, 2));
    field.emplace("plain", launcher("--streams 2 --size " + size));

    record_map records = measure_in_turns(field, turns_);
    const auto rate_of = [&](const auto& entry) { return records.at(entry.first).per_second.mean; };
    const auto& best = *std::ranges::max_element(link, {}, rate_of);
    records["link limit"] = records.at(best.first);
    result_.notes.push_back(
        fmt::format("The link limit at {}: {} GB/s, by {}.", size,
                    analysis::rounded_text(rate_of(best) *
                                           static_cast<double>(3 * elements * element_bytes) / 1e9),
                    best.first));
    add_rate(size + ", 2 streams", "bare loop", records, "plain", 0.97);
    return records;
  }

  std::string tuned(const std::string& work) {
    const json printed = launcher_json("tune --budget 25s " + work);
    auto words = printed["tunings"][0]["command"].get<std::vector<std::string>>();
    words.erase(words.begin());
    const auto backend = std::ranges::find(words, "--backend");
    words.erase(backend, backend + 2);

    result_.notes.push_back(fmt::format("tune {} took {:.0f} s and chose {}.", work,
                                        printed["tunings"][0]["search"]["spent_s"].get<double>(),
                                        joined(words, " ")));
    return joined(words, " ");
  }

  /// One short trial each does not tell the best, so several go on to the contest.
  static std::vector<std::string> leaders_of_grid(const std::string& work) {
    auto points = launcher_json(fmt::format(
        "{} {} --duration 150ms --warmup 50ms --repeats 1 --no-probe --observe off", work,
        stated_grid))["points"]
                      .get<std::vector<json>>();
    std::ranges::sort(points, std::greater{}, [](const json& point) {
      return point["qps"].is_null() ? 0 : point["qps"].get<double>();
    });
    std::vector<std::string> leaders;
    for (const json& point : std::span{points}.first(3)) {
      std::string& flags = leaders.emplace_back(
          fmt::format("--streams 1 --inflight {}", point["settings"]["inflight"].get<int>()));
      for (const char* name : {"sharing", "memory", "submit"}) {
        flags += fmt::format(" --{} {}", name, point["settings"][name].get<std::string>());
      }
    }
    return leaders;
  }

  void add_rate(const std::string& work, const std::string& against, const record_map& records,
                const std::string& ours, std::optional<double> target,
                const std::string& theirs = "") {
    add_row(work + ": QPS", against, records.at(ours).per_second,
            records.at(theirs.empty() ? against : theirs).per_second, target, true);
  }

  void add_row(const std::string& work, const std::string& against, const analysis::estimate& ours,
               const analysis::estimate& theirs, std::optional<double> target,
               bool more_is_better) {
    const double ratio = ours.mean / theirs.mean;
    const auto range = analysis::ratio_interval(theirs, ours, 1);
    auto& cells = result_.rows.emplace_back(
        std::vector{work, analysis::rounded_text(ours.mean), against,
                    analysis::rounded_text(theirs.mean), analysis::ratio_text(ratio, range)});
    if (target) {
      cells.push_back(fmt::format("{} {:g}", more_is_better ? "≥" : "≤", *target));
      const bool met = more_is_better ? ratio >= *target : ratio <= *target;
      cells.emplace_back(met ? "met" : "missed");
      if (!range || (range->low < *target && *target < range->high)) {
        cells.back() += ", within noise";
      }
    }
    cells.resize(result_.columns.size());
  }

  int turns_;
  analysis::table result_{.columns = {{"work", false},
                                      {"launcher"},
                                      {"against", false},
                                      {""},
                                      {"ratio [95%]"},
                                      {"target"},
                                      {"", false}}};
};

analysis::table measure_targets(const std::vector<std::string>& arguments) {
  const std::vector<std::pair<std::string, void (target_table::*)()>> groups{
      {"64Mi", &target_table::large_queries},
      {"1Mi", &target_table::medium_queries},
      {"32Ki", &target_table::queries_between},
      {"16Ki", &target_table::small_queries},
      {"shared", &target_table::shared_device}};
  target_table targets{arguments.empty() ? 6 : static_cast<int>(parse_count(arguments.front()))};
  for (const auto& [name, measure] : groups) {
    if (arguments.size() < 2 || std::ranges::count(arguments, name) != 0) {
      (targets.*measure)();
    }
  }
  if (targets.result().rows.empty()) {
    throw std::runtime_error("usage: bench-targets [TURNS [64Mi|1Mi|32Ki|16Ki|shared]...]");
  }
  return targets.result();
}

}  // namespace
}  // namespace cotenant::bench

int main(int argc, char** argv) {
  return cotenant::bench::print_benchmark(
      [&] { return cotenant::bench::measure_targets({argv + 1, argv + argc}); });
}
