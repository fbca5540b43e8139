#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/observation/delays.hpp"

namespace cotenant::analysis {

std::vector<edge> edges_on(int device, const recording& recorded, const recording_setup& setup) {
  std::vector<const activity*> operations;
  for (const activity& each : recorded.operations.activities) {
    if (setup.workers[static_cast<std::size_t>(each.worker)].device == device) {
      operations.push_back(&each);
    }
  }
  // Ties are broken by the other times, so that the order of the workers decides nothing.
  const auto times_of = [](const activity* each) {
    return std::tuple{each->start_ns, each->end_ns, each->issued_ns};
  };
  std::ranges::sort(operations, {}, times_of);

  std::map<std::pair<int, int>, std::int64_t> stream_free_at;
  std::vector<edge> edges;
  edges.reserve(3 * operations.size());
  for (const activity* each : operations) {
    std::int64_t& free_at =
        stream_free_at.try_emplace({each->worker, each->stream}, INT64_MIN).first->second;
    edges.push_back(
        {std::min(std::max(each->issued_ns, free_at), each->start_ns), edge_kind::ready, each});
    edges.push_back({each->start_ns, edge_kind::start, each});
    edges.push_back({each->end_ns, edge_kind::end, each});
    free_at = std::max(free_at, each->end_ns);
  }
  std::ranges::sort(edges, [&](const edge& one, const edge& other) {
    if (one.time_ns != other.time_ns) {
      return one.time_ns < other.time_ns;
    }
    return std::pair{one.kind, times_of(one.operation)} <
           std::pair{other.kind, times_of(other.operation)};
  });
  return edges;
}

}  // namespace cotenant::analysis
