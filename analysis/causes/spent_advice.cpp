#include "analysis/causes/spent_advice.hpp"

#include <algorithm>
#include <ranges>

namespace cotenant::analysis {
namespace {

bool was_tried(const workloads::advice& advice, const analysis::design& design) {
  const bool takes_any_value = advice.kind == workloads::advice_kind::compare_sharing ||
                               advice.kind == workloads::advice_kind::compare_units;
  return std::ranges::any_of(advice.options | std::views::join, [&](const auto& change) {
    const auto has_it = [&](const dimension& each) {
      return each.spec != nullptr && each.spec->name == change.first &&
             (takes_any_value || std::ranges::any_of(design.points, [&](std::size_t index) {
                return each.values[index] == change.second;
              }));
    };
    return std::ranges::any_of(design.varying, has_it) ||
           std::ranges::any_of(design.by_case, has_it);
  });
}

}  // namespace

void drop_spent_advice(std::vector<finding>& findings, const analysis::design& design) {
  for (finding& each : findings) {
    if ((each.tested && !each.tested->confirmed) ||
        std::ranges::any_of(each.advice,
                            [&](const auto& advice) { return was_tried(advice, design); })) {
      each.advice.clear();
    }
  }
}

}  // namespace cotenant::analysis
