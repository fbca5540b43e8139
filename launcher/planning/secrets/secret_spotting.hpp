#pragma once

#include <string>
#include <vector>

namespace cotenant::launcher {

/// Where a text has a secret, or a placeholder that stands where a secret would.
struct secret_spot {
  std::size_t start = 0;
  std::size_t length = 0;
  std::string name;  ///< As an environment variable has it, such as API_KEY.
};

/// The secrets in a word of a command line, a URL or a body, in order. A value is one if its name
/// says so, as in HF_TOKEN=..., --api-key ..., ?key=... or "password": "...", or if it has the form
/// of a key. `flag` is the word before.
std::vector<secret_spot> secrets_in(const std::string& text, const std::string& flag);

}  // namespace cotenant::launcher
