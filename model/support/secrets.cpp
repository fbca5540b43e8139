#include "model/support/secrets.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "model/support/text.hpp"

namespace cotenant::inline model {

std::string without_secrets(std::string text, const std::string& secrets) {
  for (const std::string& line : split(secrets, '\n')) {
    const std::string value{trimmed(line.substr(line.find(':') + 1))};
    // A server may repeat a token without the word, such as Bearer, that comes before it.
    for (const std::string& part : {value, value.substr(value.rfind(' ') + 1)}) {
      if (part.size() >= shortest_secret) {
        boost::replace_all(text, part, "(hidden)");
      }
    }
  }
  return text;
}

}  // namespace cotenant::inline model
