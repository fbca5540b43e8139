#include "analysis/layout/compose.hpp"

#include "analysis/layout/conclusions.hpp"
#include "analysis/layout/setup.hpp"
#include "analysis/layout/tables.hpp"

namespace cotenant {
namespace {

void add_list(document& to, const std::string& title, std::vector<std::string> items) {
  if (items.empty()) {
    return;
  }
  to.blocks.emplace_back(heading{title});
  to.blocks.emplace_back(bullet_list{std::move(items)});
}

void add_tables(document& to, const report& analysed) {
  const auto& points = analysed.shape.points;
  if (points.size() == 1) {
    const point_summary& only = analysed.points[points.front()];
    if (only.measured() && only.tenants.size() > 1) {
      to.blocks.emplace_back(point_table(analysed));
    }
    if (only.measured()) {
      to.blocks.emplace_back(worker_table(only));
    }
  } else if (!points.empty()) {
    if (auto pivot = pivot_table(analysed)) {
      to.blocks.emplace_back(std::move(*pivot));
    }
    to.blocks.emplace_back(point_table(analysed));
  }
  if (!analysed.comparisons.empty()) {
    to.blocks.emplace_back(comparison_table(analysed));
  }
}

}  // namespace

document compose_tables(const report& analysed) {
  document result{.title = analysed.source->runs.front().title, .blocks = {setup_facts(analysed)}};
  add_tables(result, analysed);
  if (analysed.shape.points.size() > 1) {
    add_list(result, "Conclusions", conclusions_of(analysed));
  }
  add_list(result, "Notes", remarks_on(analysed));
  return result;
}

document compose_page(const report& analysed, const block& figures) {
  const run_header& first = analysed.source->runs.front();
  document result{.title = first.title.empty() ? "Sharing a device: measurements" : first.title};
  if (!first.description.empty()) {
    result.blocks.emplace_back(paragraph{first.description});
  }
  result.blocks.emplace_back(setup_facts(analysed));
  add_list(result, "Conclusions", conclusions_of(analysed));
  add_list(result, "Notes", remarks_on(analysed));
  result.blocks.emplace_back(heading{"Figures"});
  result.blocks.push_back(figures);
  result.blocks.emplace_back(heading{"Tables"});
  add_tables(result, analysed);
  result.blocks.emplace_back(heading{"Machine, and the command that reproduces this"});
  for (block& each : provenance_of(*analysed.source)) {
    result.blocks.push_back(std::move(each));
  }
  return result;
}

}  // namespace cotenant
