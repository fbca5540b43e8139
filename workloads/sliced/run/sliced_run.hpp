#pragma once

#include <memory>

#include "workloads/sliced/run/arithmetic.hpp"
#include "workloads/sliced/sliced_settings.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::workloads {

/// The run half of a workload on the sliced pipeline.
std::unique_ptr<workload_run> make_sliced_run(const run_site& site,
                                              const pipeline_settings& settings,
                                              std::unique_ptr<workloads::arithmetic> arithmetic);

}  // namespace cotenant::workloads
