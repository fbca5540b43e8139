#include "launcher/system/messages.hpp"

#include <iostream>

#include "model/support/text.hpp"

namespace cotenant {

void tell(const std::string& line) { std::cerr << printable(line) + '\n'; }

}  // namespace cotenant
