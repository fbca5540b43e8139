#include <algorithm>
#include <map>

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include "launcher/cluster/cluster.hpp"
#include "model/support/checksum.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

std::string fingerprint_of(const results& planned) {
  std::string plan;
  for (const point& each : planned.points) {
    // Devices are left out, because each part may be given its own.
    model::scenario anywhere = each.scenario;
    for (tenant& one : anywhere.tenants) {
      std::ranges::fill(one.settings.devices, 0);
    }
    plan += each.case_name + workloads::identity_of(anywhere);
  }
  for (const comparison_request& each : planned.comparisons) {
    plan += fmt::format("{}:{} ", each.baseline, each.candidate);
  }
  return split(checksum_of(plan), ':').back();
}

void keep_part(results& planned, const study_part& part) {
  boost::disjoint_sets_with_storage<> compared{planned.points.size()};
  for (const comparison_request& each : planned.comparisons) {
    compared.union_set(each.baseline, each.candidate);
  }

  // Points are dealt to the parts in turn, so that each part gets some from both ends of an axis.
  std::map<std::size_t, int> part_of_set;
  std::map<std::size_t, std::size_t> new_index;
  std::vector<point> kept;
  for (std::size_t index = 0; index < planned.points.size(); ++index) {
    const int next = (static_cast<int>(part_of_set.size()) % part.count) + 1;
    if (part_of_set.emplace(compared.find_set(index), next).first->second == part.number ||
        part.whole_study) {
      new_index[index] = kept.size();
      kept.emplace_back(std::move(planned.points[index])).place_in_study = index;
    }
  }
  planned.points = std::move(kept);
  std::erase_if(planned.comparisons,
                [&](const comparison_request& each) { return !new_index.contains(each.baseline); });
  for (comparison_request& each : planned.comparisons) {
    each.baseline = new_index.at(each.baseline);
    each.candidate = new_index.at(each.candidate);
  }
}

}  // namespace cotenant::launcher
