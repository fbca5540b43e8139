#pragma once

#include <iostream>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "model/support/text.hpp"

namespace cotenant::launcher {

/// Writes a line to standard error. A closed stream is no reason to stop measuring.
inline void print_message(const std::string& line) { std::cerr << printable(line) + '\n'; }

/// Prints a line about a problem, which starts with "launcher: ".
template <class... Values>
void complain(fmt::format_string<Values...> format, Values&&... values) {
  print_message("launcher: " + fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace cotenant::launcher
