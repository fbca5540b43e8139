#pragma once

#include <cstddef>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

// The verdicts on a tenant, in the order in which they are added to its summary.

/// Overload, stalls, the latency targets and the highest rate. `first` is the index of the tenant's
/// first worker.
void judge(tenant_summary& stats, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings);

/// The targets for declared figures: for the derived ones if the subject has its whole report, and
/// otherwise for the rest.
void judge_figures(point_summary& summary, const figure_subject& subject);

/// Throws input_error unless each target in `slo` names another figure, with a limit in its unit.
void check_figure_targets(const tenant_settings& settings);

/// Throws input_error for a target that a search cannot go by.
void check_searchable_targets(const tenant_settings& settings);

}  // namespace cotenant::analysis
