#include "analysis/statistics/rank_figures.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

constexpr double most_unseen_share = 0.1;

// Equal ranks differ by less than this, through the order in which they launch.
constexpr double least_lead_of_slowest = 1.15;

/// The rank that works longest on average. Null unless in every trial it is among the slowest, and
/// some other rank is clearly not.
std::optional<int> slowest_of(const std::vector<double>& means,
                              const std::vector<std::vector<double>>& trials) {
  const auto rank = static_cast<std::size_t>(std::ranges::max_element(means) - means.begin());
  const bool stands_out = std::ranges::all_of(trials, [&](const std::vector<double>& working) {
    const double least_as_slow = std::ranges::max(working) / least_lead_of_slowest;
    return working[rank] >= least_as_slow && std::ranges::min(working) < least_as_slow;
  });
  return stands_out ? std::optional{static_cast<int>(rank)} : std::nullopt;
}

void add_working_shares(rank_figures& figures, const keyed_trials& keyed, std::size_t first,
                        std::size_t ranks) {
  const auto trials = static_cast<double>(keyed.trials.size());
  std::vector<double> means(ranks);
  std::vector<std::vector<double>> by_trial;
  sample_set idle{keyed.keys_are_arrivals};
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    std::vector<double> shares;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, ranks)) {
      if (!worker.group || worker.group->unseen_s > most_unseen_share * each->seconds_of(worker)) {
        return;
      }
      shares.push_back(std::min(worker.group->working_s / each->seconds_of(worker), 1.0));
      means[shares.size() - 1] += shares.back() / trials;
    }
    idle.add(keyed.keys[index++],
             1 - (std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(ranks)));
    by_trial.push_back(std::move(shares));
  }
  figures.working = means;
  figures.idle_share = idle.mean().value_or(0);
  figures.slowest_rank = slowest_of(means, by_trial);
}

}  // namespace

std::optional<rank_figures> rank_figures_of(const keyed_trials& keyed, std::size_t first,
                                            const model::settings& settings) {
  const auto query = workloads::query_of(settings);
  if (!query.group) {
    return std::nullopt;
  }
  rank_figures figures{.profile = *query.group,
                       .in_flight = query.pattern.value_or(workloads::issue_pattern{}).in_flight};
  add_working_shares(figures, keyed, first, static_cast<std::size_t>(settings.procs));
  const auto ranks = static_cast<double>(settings.procs);
  if (figures.profile.is_chain && !settings.paced()) {
    figures.ideal_idle_share = std::max(1 - (figures.in_flight / ranks), 0.0);
  }
  return figures;
}

}  // namespace cotenant::analysis
