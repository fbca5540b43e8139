#include "analysis/observation/recorded_queries.hpp"

#include <algorithm>

namespace cotenant::analysis {
namespace {

/// What the first worker issued between two times, on a clock that starts at the first.
recorded_query stretch_of(const recording& recorded, std::int64_t from_ns, std::int64_t to_ns) {
  recorded_query query{.length_ns = to_ns - from_ns};
  for (activity each : recorded.operations.activities) {
    if (each.worker == 0 && each.issued_ns >= from_ns && each.issued_ns < to_ns) {
      // The device's clock can be a little behind the host's.
      const std::int64_t behind_ns = std::max<std::int64_t>(each.issued_ns - each.start_ns, 0);
      each.issued_ns -= from_ns;
      each.start_ns += behind_ns - from_ns;
      each.end_ns += behind_ns - from_ns;
      each.name = -1;
      query.operations.push_back(each);
    }
  }
  for (host_wait each : recorded.waits) {
    if (each.worker == 0 && each.from_ns >= from_ns && each.from_ns < to_ns) {
      each.from_ns -= from_ns;
      each.to_ns -= from_ns;
      query.waits.push_back(each);
    }
  }
  std::ranges::sort(query.waits, {}, &host_wait::to_ns);
  return query;
}

/// As much of the window's middle as has few enough operations.
recorded_query typical_stretch(const recording& recorded, std::int64_t complete_ns) {
  constexpr std::size_t enough_operations = 2000;
  recorded_query query;
  for (std::int64_t length_ns = complete_ns / 2; length_ns > 0; length_ns /= 2) {
    query = stretch_of(recorded, complete_ns / 4, (complete_ns / 4) + length_ns);
    if (query.operations.size() <= enough_operations) {
      break;
    }
  }
  return query;
}

}  // namespace

std::vector<recorded_query> cut_into_queries(const recording& recorded,
                                             const recorded_queries& queries,
                                             bool needs_whole_window) {
  constexpr std::size_t wanted_operations = 1500;
  const std::int64_t window_ns = recorded.operations.length_ns;
  const std::int64_t complete_ns = std::min(complete_stretch_ns(recorded), window_ns);
  const std::vector<std::int64_t>& starts = queries.first_starts_ns;
  std::vector<recorded_query> all;
  std::size_t operations = 0;
  // The first may have paid for the observer's start.
  for (std::size_t next = starts.size() > 2 ? 2 : 1;
       next < starts.size() && starts[next] <= complete_ns && operations < wanted_operations;
       ++next) {
    operations +=
        all.emplace_back(stretch_of(recorded, starts[next - 1], starts[next])).operations.size();
  }
  if (starts.empty() && queries.count > 0) {
    recorded_query& only =
        all.emplace_back(needs_whole_window ? stretch_of(recorded, 0, window_ns)
                                            : typical_stretch(recorded, complete_ns));
    only.worth =
        queries.count * static_cast<double>(only.length_ns) / static_cast<double>(window_ns);
  }
  if (!std::ranges::all_of(all, &recorded_query::plausible)) {
    all.clear();
  }
  return all;
}

}  // namespace cotenant::analysis
