#pragma once

#include "model/settings/settings.hpp"
#include "model/support/secrets.hpp"

namespace cotenant::workloads::server {

/// The tenant's headers. Where its command or `env` repeats the last word of one, as it does a
/// server's own key, it gets {header:NAME} instead.
secrets take_headers(tenant_settings& settings);

}  // namespace cotenant::workloads::server
