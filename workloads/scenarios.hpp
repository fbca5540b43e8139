#pragma once

// What can be said of a scenario once its workloads are known.

#include <cstddef>
#include <optional>
#include <string>

#include "model/results/results.hpp"

namespace cotenant::workloads {

/// Each tenant also runs alone, and a report has rows for every one.
constexpr std::size_t most_tenants = 256;

/// Throws input_error if the tenant has a target that its queries cannot be held to.
void check_targets(const tenant_settings& settings);

/// Throws input_error if the settings contradict each other, whatever the device.
void check_consistency(const model::scenario& scenario);

/// Equal for two scenarios exactly when their trials measure the same thing.
std::string identity_of(const model::scenario& scenario);

/// The same, but whatever the length of their windows.
std::string identity_without_window(model::scenario scenario);
bool differ_only_in_window(const model::scenario& one, const model::scenario& other);

/// Whether the window lasts until some tenant has finished, and `duration` is only its least
/// length.
bool has_open_ended_window(const model::scenario& scenario);

/// How many of a tenant's workers count its queries. They come first; in a group it is one.
int counting_workers(const model::settings& settings);

/// A tenant's second baseline, beside its run alone: one copy of a job, or one worker that does the
/// work of a whole group. Null if it has none.
std::optional<model::scenario> single_worker_form(const model::scenario& scenario,
                                                  std::size_t tenant);

/// Whether all tenants' queries are the same work under the same kind of load, so that they add up.
bool tenants_alike(const model::scenario& scenario);

/// About how many pilots it takes to choose a tenant's `auto` settings. Null if none is open.
std::optional<int> pilots_to_choose(const model::settings& settings);

/// A point's scenario with each `auto` replaced by what was chosen.
model::scenario settled(const model::point& point);

/// The same, as its trials run it: at the rate that was found.
model::scenario as_run(const model::point& point);

}  // namespace cotenant::workloads
