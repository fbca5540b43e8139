#include "analysis/report/document.hpp"

#include <algorithm>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>

namespace cotenant::analysis {

std::vector<std::pair<std::string, std::size_t>> table::banners() const {
  std::vector<std::pair<std::string, std::size_t>> spans;
  if (std::ranges::all_of(columns, [](const column& each) { return each.banner.empty(); })) {
    return spans;
  }
  for (const column& each : columns) {
    if (spans.empty() || spans.back().first != each.banner) {
      spans.emplace_back(each.banner, 0);
    }
    ++spans.back().second;
  }
  return spans;
}

void table::mark_as_predicted(bool wholly) {
  if (wholly) {
    caption += caption.empty() ? "Predicted" : " (predicted)";
  }
  for (column& each : columns) {
    boost::replace_last(each.heading, "± 95%", wholly ? "[range]" : "± 95% or [range]");
    boost::replace_last(each.heading, "[95%]", wholly ? "[range]" : "[95% or range]");
  }
}

void table::drop_what_is_empty() {
  for (std::size_t index = columns.size(); index-- > 0;) {
    for (const auto& [promise, sign] :
         {std::pair<std::string_view, std::string_view>{" ± 95%", "±"}, {" [95%]", "["}}) {
      std::string& name = columns[index].heading;
      if (name.ends_with(promise) && std::ranges::none_of(rows, [&](const auto& cells) {
            return cells[index].find(sign) != std::string::npos || cells[index].ends_with(']');
          })) {
        name.resize(name.size() - promise.size());
      }
    }
    if (std::ranges::all_of(
            rows, [&](const auto& cells) { return cells[index].empty() || cells[index] == "-"; })) {
      columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(index));
      for (auto& cells : rows) {
        cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(index));
      }
    }
  }
}

bool document::drop_folds() {
  std::vector<block> kept;
  for (bool is_folded = false; block & each : blocks) {
    const bool is_end = std::holds_alternative<fold_end>(each);
    is_folded = !is_end && (is_folded || std::holds_alternative<fold>(each));
    if (!is_folded && !is_end) {
      kept.push_back(std::move(each));
    }
  }
  const std::size_t count = blocks.size();
  blocks = std::move(kept);
  return blocks.size() < count;
}

bool document::has_studies() const {
  return std::ranges::any_of(
      blocks, [](const block& each) { return std::holds_alternative<study_heading>(each); });
}

}  // namespace cotenant::analysis
