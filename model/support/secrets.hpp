#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// A shorter value would match inside ordinary words.
constexpr std::size_t shortest_secret = 4;

/// What reaches a tenant's program, and no output. Settings have placeholders instead.
struct secrets {
  std::map<std::string, std::string> values;  ///< By placeholder, such as {secret:HF_TOKEN}.
  std::vector<std::string> headers;           ///< Lines of "Name: value".

  /// The text with the values in place of their placeholders.
  [[nodiscard]] std::string revealed(std::string text) const;
  /// The text with "(hidden)" in place of the values.
  [[nodiscard]] std::string blanked(std::string text) const;
};

COTENANT_DECLARE_JSON(secrets)

/// Matches inside a longer word or a path are left alone.
void replace_whole_words(std::string& text, const std::string& word,
                         const std::string& replacement);

}  // namespace cotenant::inline model
