#include "analysis/report/document.hpp"

#include <algorithm>

namespace cotenant::analysis {

std::vector<std::pair<std::string, std::size_t>> table::groups() const {
  std::vector<std::pair<std::string, std::size_t>> spans;
  if (std::ranges::all_of(columns, [](const column& each) { return each.group.empty(); })) {
    return spans;
  }
  for (const column& each : columns) {
    if (spans.empty() || spans.back().first != each.group) {
      spans.emplace_back(each.group, 0);
    }
    ++spans.back().second;
  }
  return spans;
}

}  // namespace cotenant::analysis
