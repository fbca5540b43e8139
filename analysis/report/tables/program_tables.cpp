#include <cstdint>
#include <set>

#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

table job_table(const analysis::report& report) {
  const table layout{
      .caption = "Jobs",
      .columns = {column_of("run_s"), column_of("runs_per_hour"), column_of("run_slowdown")},
      .notes = {"A run includes the program's start-up. Runs an hour are of all copies together. "
                "The slowdown is the time of a run over that of one copy alone."}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    if (!figure_named("run_s").read(of).value) {
      return {};
    }
    return {{cell_of("run_s", of), cell_of("runs_per_hour", of), cell_of("run_slowdown", of)}};
  });
}

table score_table(const analysis::report& report) {
  const table layout{
      .caption = "The programs' own scores",
      .columns = {
          column_of("score_per_copy"), column_of("score_total"), {"alone"}, {"better", false}}};
  std::set<std::string> notes;
  table made = per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const auto& score = of.summary().score;
    if (!score) {
      return {};
    }

    const point_summary* const alone =
        of.slowdown->lone_copy != nullptr ? of.slowdown->lone_copy : of.slowdown->baseline;
    notes.insert(score->better == score_direction::higher
                     ? "Where higher is better, the total is the sum of the copies' scores."
                     : "Where lower is better, the total is the time that one copy would have "
                       "to take to do the work of all.");
    const auto by_itself =
        alone != nullptr ? figure_named("score_per_copy").read({*alone}).mean : std::nullopt;
    return {{cell_of("score_per_copy", of), cell_of("score_total", of),
             by_itself ? mean_text(*by_itself) : "-", std::string{name_of(score->better)}}};
  });
  made.notes.assign(notes.begin(), notes.end());

  return made;
}

table token_table(const analysis::report& report) {
  const std::string first = "first token, ms";
  const std::string gap = "between tokens, ms";
  const std::string each = "tokens a request";
  const table layout{.caption = "Tokens",
                     .columns = {column_of("tokens_per_s"),
                                 column_of("first_token_p50_ms", first),
                                 column_of("first_token_p99_ms", first),
                                 column_of("token_gap_p50_ms", gap),
                                 column_of("token_gap_p99_ms", gap),
                                 {"prompt", true, each},
                                 {"answer", true, each}}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const tenant_summary& stats = of.summary();
    if (!stats.tokens || stats.tokens->first_token.count() == 0) {
      return {};
    }
    const token_record& tokens = *stats.tokens;
    const auto per_request = [&](std::uint64_t count) {
      return rounded_text(static_cast<double>(count) / static_cast<double>(tokens.answers));
    };
    return {{cell_of("tokens_per_s", of), cell_of("first_token_p50_ms", of),
             cell_of("first_token_p99_ms", of), cell_of("token_gap_p50_ms", of),
             cell_of("token_gap_p99_ms", of),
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
  return per_named_tenant(report, layout, [&](const tenant_row& of) {
    const tenant_summary& stats = of.summary();
    const error_record errors = stats.errors.value_or(error_record{});
    cell_rows rows;
    for (const auto& [cause, count] : errors.causes) {
      const double share =
          static_cast<double>(count) / static_cast<double>(errors.total() + stats.latency.count());
      rows.push_back({std::to_string(count), rounded_text(100 * share, 2) + '%', printable(cause)});
    }
    return rows;
  });
}

}  // namespace cotenant::analysis
