#pragma once

#include <string>

namespace cotenant::inline model {

/// A text with the values of these lines of "Name: value" blanked out. Values of a few characters
/// stay, because they are no secrets and would match anywhere.
std::string without_secrets(std::string text, const std::string& secrets);

}  // namespace cotenant::inline model
