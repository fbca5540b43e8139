// A server that cotenant starts may be given the key that a header holds. Its command and env are
// saved, so they have {header:NAME} for the last word of that header's value.
#pragma once

#include "workloads/command/placeholders.hpp"

namespace cotenant::workloads::server {

/// Puts the placeholders into a tenant's command and env.
void hide_header_values(tenant_settings& settings);

/// Fills them in again.
command::placeholder_lookup header_values(const std::vector<std::string>& headers);

}  // namespace cotenant::workloads::server
