#include "analysis/report/tables/program_tables.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "analysis/report/tables/per_tenant.hpp"
#include "analysis/statistics/number_text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

table job_table(const analysis::report& report) {
  const table layout{
      .caption = "Jobs",
      .columns = {{"seconds a run ± 95%"}, {"runs an hour ± 95%"}, {"slowdown [95%]"}},
      .notes = {"A run includes the program's start-up. Runs an hour are of all copies together. "
                "The slowdown is the time of a run over that of one copy alone."}};
  return per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) -> cell_rows {
    const group_summary& group = report.points[index].tenants[tenant];
    const tenant_settings& settings =
        report.points[index].source->scenario.tenants[tenant].settings;
    const auto run_ms = group.mean_samples.estimate();
    if (!workloads::traits_of(settings).holds_window_open || !run_ms || !group.qps) {
      return {};
    }
    const tenant_slowdown& slowdown = report.interferences[index].tenants[tenant];
    return {{estimate_text(run_ms->scaled(1e-3)), estimate_text(group.qps->scaled(3600)),
             ratio_text(slowdown.run_time, slowdown.run_time_ci95)}};
  });
}

table score_table(const analysis::report& report) {
  const table layout{
      .caption = "The programs' own scores",
      .columns = {{"of a copy ± 95%"}, {"total ± 95%"}, {"alone"}, {"better", false}}};
  std::set<std::string> notes;
  table made =
      per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) -> cell_rows {
        const auto& score = report.points[index].tenants[tenant].score;
        if (!score) {
          return {};
        }
        const tenant_slowdown& slowdown = report.interferences[index].tenants[tenant];
        const point_summary* const alone =
            slowdown.lone_copy != nullptr ? slowdown.lone_copy : slowdown.baseline;
        notes.insert(score->better == score_direction::higher
                         ? "Where higher is better, the total is the sum of the copies' scores."
                         : "Where lower is better, the total is the time that one copy would have "
                           "to take to do the work of all.");
        return {
            {estimate_text(score->per_copy), estimate_text(score->totals.estimate()),
             alone != nullptr && alone->total.score ? mean_text(alone->total.score->per_copy) : "-",
             std::string{name_of(score->better)}}};
      });
  made.notes.assign(notes.begin(), notes.end());

  return made;
}

table token_table(const analysis::report& report) {
  const std::string first = "first token, ms";
  const std::string gap = "between tokens, ms";
  const std::string each = "tokens a request";
  const table layout{.caption = "Tokens",
                     .columns = {{"tokens a second ± 95%"},
                                 {"p50", true, first},
                                 {"p99", true, first},
                                 {"p50", true, gap},
                                 {"p99", true, gap},
                                 {"prompt", true, each},
                                 {"answer", true, each}}};
  return per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) -> cell_rows {
    const group_summary& group = report.points[index].tenants[tenant];
    if (!group.tokens || group.tokens->first_token.count() == 0) {
      return {};
    }
    const token_summary& tokens = *group.tokens;
    const auto per_request = [&](std::uint64_t count) {
      return rounded_text(static_cast<double>(count) / static_cast<double>(tokens.answers));
    };
    return {{estimate_text(tokens.per_s), rounded_text(tokens.first_token.quantile_ms(0.5)),
             lower_bound_text(tokens.first_token.quantile_ms(0.99), group.p99_is_lower_bound()),
             rounded_text(tokens.gaps.quantile_ms(0.5)),
             rounded_text(tokens.gaps.quantile_ms(0.99)),
             tokens.uncounted_answers == 0 ? per_request(tokens.prompt_tokens) : "-",
             per_request(tokens.answer_tokens)}};
  });
}

table error_table(const analysis::report& report) {
  const table layout{
      .caption = "Requests without a good answer",
      .columns = {{"requests"}, {"share"}, {"cause", false}},
      .notes = {
          "Over all trials. They are in no QPS and no latency, and count against every target."}};
  return per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) {
    const group_summary& group = report.points[index].tenants[tenant];
    const error_record errors = group.errors.value_or(error_record{});
    cell_rows rows;
    for (const auto& [cause, count] : errors.causes) {
      const double share =
          static_cast<double>(count) / static_cast<double>(errors.total() + group.latency.count());
      rows.push_back({std::to_string(count), rounded_text(100 * share, 2) + '%', printable(cause)});
    }
    return rows;
  });
}

}  // namespace cotenant::analysis
