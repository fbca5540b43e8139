#include <algorithm>

#include <fmt/format.h>

#include "analysis/report/charts/kinds.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

std::vector<chart> search_charts(const analysis::report& report, std::size_t index) {
  const point_summary& summary = report.points[index];
  const auto seeker = summary.scenario().tenant_seeking_rate();
  if (!seeker || !summary.measured()) {
    return {};
  }
  std::vector<latency_target> targets =
      summary.scenario().tenants[*seeker].settings.latency_targets();
  targets.resize(std::max<std::size_t>(targets.size(), 1));
  std::vector<chart> all;
  for (const latency_target& target : targets) {
    chart& made = all.emplace_back(percentile_chart("search", target));
    made.x.label = "offered load (QPS)";
    made.knee = summary.tenants[*seeker].max_rate;
    made.data.emplace_back();
  }
  for (const trial& step : summary.source->rate_steps) {
    const double rate = step.rate_search.value_or(rate_search_record{}).rate;
    if (rate <= 0) {
      continue;  // the closed loop that the search starts with
    }
    point tried{.scenario = summary.scenario(), .repeats = 1, .trials = {step}};
    tried.scenario.tenants[*seeker].settings.rate = {rate_rule::fixed, rate};
    tried.trials.front().rate_search.reset();
    const point_summary figures = summarise(tried, *summary.machine);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (auto found = percentile_mark(figures.tenants[*seeker], targets[i])) {
        found->x = rate;
        all[i].data.front().marks.push_back(*found);
        all[i].x.ticks.emplace_back(rate, rounded_text(rate));
      }
    }
  }
  std::erase_if(all, [](const chart& each) { return each.data.front().marks.size() < 2; });
  for (chart& each : all) {
    auto& marks = each.data.front().marks;
    std::ranges::sort(marks, {}, &mark::x);
    each.y.logarithmic = spans_decades(each);
    each.caption = caption_at(fmt::format("{} at each rate that the search tried{}", each.caption,
                                          std::ranges::any_of(marks, &mark::is_lower_bound)
                                              ? "; an arrow marks a lower bound"
                                              : ""),
                              report.design.label(index));
  }
  return all;
}

}  // namespace cotenant::analysis
