#pragma once

#include "workloads/program_setup.hpp"

namespace cotenant::workloads::server {

/// The columns that fill a server's URL and bodies, or that give an LLM's prompts and lengths.
trace_use use_in_requests(const tenant_settings& settings, const std::vector<std::string>& columns);

}  // namespace cotenant::workloads::server
