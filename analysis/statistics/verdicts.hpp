#pragma once

#include <cstddef>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// Adds to a tenant's figures what is judged from them: overload, stalls, its target and its
/// highest rate. `first` is the index of its first worker.
void judge(tenant_summary& stats, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings);

/// Adds the verdicts on a tenant's targets for declared figures. Those on derived figures wait
/// until the subject has its whole report.
void judge_figures(point_summary& summary, const figure_subject& subject);

/// Throws input_error unless each target in `slo` names another figure, with a limit in its unit.
void check_figure_targets(const tenant_settings& settings);

}  // namespace cotenant::analysis
