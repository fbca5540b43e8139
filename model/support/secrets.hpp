#pragma once

#include <string>

namespace cotenant::inline model {

/// A shorter value is no secret, and would match anywhere.
constexpr std::size_t shortest_secret = 4;

/// A text with the values of these lines of "Name: value" blanked out.
std::string without_secrets(std::string text, const std::string& secrets);

}  // namespace cotenant::inline model
