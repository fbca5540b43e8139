#pragma once

#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// "NVIDIA H100 (cuda:0), 132 units, 79.2 GiB, driver 580". A CPU is labelled as one.
std::string device_text(const device_info& device);

/// What was measured: the devices, the shared settings, the cases and the window.
fact_list setup_facts(const analysis::report& report);

/// Each run's machine, and the command that reproduces it.
std::vector<block> provenance_of(const model::results& results);

/// Every back end's devices, and why the others have none.
document devices_document(const std::vector<backend_status>& backends);

}  // namespace cotenant::analysis
