#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cotenant::inline model {

/// Keeps keys in the order they were written, so that files read like their documentation.
using json = nlohmann::ordered_json;

}  // namespace cotenant::inline model
