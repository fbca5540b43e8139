#include "launcher/system/messages.hpp"

#include <iostream>

#include "model/support/text.hpp"

namespace cotenant::launcher {

void print_message(const std::string& line) { std::cerr << printable(line) + '\n'; }

}  // namespace cotenant::launcher
