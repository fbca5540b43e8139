#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cotenant::inline model {

/// The text without leading and trailing white space, no-break spaces included.
std::string_view trimmed(std::string_view text);

/// The trimmed pieces between separators; empty pieces are kept so that callers can refuse them.
std::vector<std::string> split(std::string_view text, char separator);

std::string joined(const std::vector<std::string>& pieces, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string and_list(std::vector<std::string> pieces);

/// The variables in entries such as "NAME=VALUE".
std::map<std::string, std::string> variables_of(const std::vector<std::string>& entries);

/// The spelling that names are compared in: lower case, with `-` for `_` and for spaces.
std::string canonical_name(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_name(std::string_view word,
                                        const std::vector<std::string>& candidates);

/// One line of valid UTF-8 that cannot steer a terminal: control characters become spaces.
std::string printable(std::string_view text);

/// The text, with "..." for its middle if it has more than `most` bytes.
std::string shortened(const std::string& text, std::size_t most);

/// A user's text for a message: printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// "1 worker", "4 workers".
std::string counted(std::int64_t count, std::string_view noun);

/// The words as one printable line that bash, or any shell of POSIX 2024, reads back as the same
/// words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace cotenant::inline model
