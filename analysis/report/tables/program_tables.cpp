#include <cstdint>
#include <set>

#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

table job_table(const analysis::report& report) {
  table result{
      .caption = "Jobs",
      .notes = {"A run includes the program's start-up. Runs an hour are of all copies together. "
                "The slowdown is the time of a run over that of one copy alone."}};
  for (const tenant_row& of : measured_tenants(report)) {
    if (figure_named("run_s").read(of).value) {
      add_row(result, of.labels,
              {figure_cell("run_s", of), figure_cell("runs_per_hour", of),
               figure_cell("run_slowdown", of)});
    }
  }
  return result;
}

table score_table(const analysis::report& report) {
  table result{.caption = "The programs' own scores"};
  std::set<std::string> notes;
  for (const tenant_row& of : measured_tenants(report)) {
    const auto& score = of.summary().score;
    if (!score) {
      continue;
    }
    const point_summary* const alone =
        of.slowdown->lone_copy != nullptr ? of.slowdown->lone_copy : of.slowdown->baseline;
    notes.insert(score->better == score_direction::higher
                     ? "Where higher is better, the total is the sum of the copies' scores."
                     : "Where lower is better, the total is the time that one copy would have "
                       "to take to do the work of all.");
    const auto by_itself =
        alone != nullptr ? figure_named("score_per_copy").read({*alone}).mean : std::nullopt;
    add_row(result, of.labels,
            {figure_cell("score_per_copy", of),
             figure_cell("score_total", of),
             {"alone", by_itself ? mean_text(*by_itself) : "-"},
             text_cell("unit", score->unit.empty() ? "-" : printable(score->unit)),
             text_cell("better", name_of(score->better))});
  }
  result.notes.assign(notes.begin(), notes.end());
  return result;
}

table token_table(const analysis::report& report) {
  const std::string first = "first token, ms";
  const std::string gap = "between tokens, ms";
  const std::string each = "tokens a request";
  table result{.caption = "Tokens"};
  for (const tenant_row& of : measured_tenants(report)) {
    const tenant_summary& stats = of.summary();
    if (!stats.tokens || stats.tokens->first_token.count() + stats.tokens->gaps.count() == 0) {
      continue;
    }
    const token_record& tokens = *stats.tokens;
    const auto per_request = [&](std::uint64_t count) {
      return tokens.answers > 0 ? rounded_text(tokens.per_answer(count)) : "-";
    };
    add_row(
        result, of.labels,
        {figure_cell("tokens_per_s", of),
         figure_cell("first_token_p50_ms", of, first),
         figure_cell("first_token_p99_ms", of, first),
         figure_cell("token_gap_p50_ms", of, gap),
         figure_cell("token_gap_p99_ms", of, gap),
         {"prompt", tokens.uncounted_answers == 0 ? per_request(tokens.prompt_tokens) : "-", each},
         {"answer", per_request(tokens.answer_tokens), each}});
  }
  return result;
}

table error_table(const analysis::report& report) {
  table result{
      .caption = "Requests without a good answer",
      .notes = {
          "Over all trials. They are in no QPS and no latency, and count against every target."}};
  for (const tenant_row& of : measured_tenants(report)) {
    const tenant_summary& stats = of.summary();
    const error_record errors = stats.errors.value_or(error_record{});
    for (const auto& [cause, count] : errors.causes) {
      const double share =
          static_cast<double>(count) / static_cast<double>(errors.total() + stats.latency.count());
      add_row(result, of.labels,
              {{"requests", std::to_string(count)},
               {"share", rounded_text(100 * share, 2) + '%'},
               text_cell("cause", printable(cause))});
    }
  }
  return result;
}

}  // namespace cotenant::analysis
