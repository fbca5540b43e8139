#pragma once

#include "launcher/cli/options.hpp"
#include "launcher/running/rig.hpp"

namespace cotenant {

/// The header, points and comparisons of a measuring command on this machine. Points that cannot
/// run here carry their reason; if none can, that is thrown as input_error.
results plan_command(rig& machine, const options& given);

}  // namespace cotenant
