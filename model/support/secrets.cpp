#include "model/support/secrets.hpp"

#include <algorithm>
#include <functional>

#include <boost/algorithm/string/replace.hpp>

#include "model/support/text.hpp"

namespace cotenant::inline model {

std::string secrets::revealed(std::string text) const {
  for (const auto& [placeholder, value] : values) {
    boost::replace_all(text, placeholder, value);
  }
  return text;
}

std::string secrets::blanked(std::string text) const {
  std::vector<std::string> parts;
  for (const std::string& header : headers) {
    const std::string value{trimmed(header.substr(header.find(':') + 1))};
    if (value.size() >= shortest_secret) {
      parts.push_back(value);
    }
  }
  // The text may be one line of a secret that has several.
  for (const auto& each : values) {
    std::ranges::move(split(each.second, '\n'), std::back_inserter(parts));
  }
  // One secret may hold another.
  std::ranges::sort(parts, std::greater{}, &std::string::size);
  for (const std::string& part : parts) {
    if (part.size() >= shortest_secret) {
      boost::replace_all(text, part, "(hidden)");
    } else if (!part.empty()) {
      replace_whole_words(text, part, "(hidden)");
    }
  }
  return text;
}

void replace_whole_words(std::string& text, const std::string& word,
                         const std::string& replacement) {
  const auto is_boundary = [&](std::size_t place) {
    return place >= text.size() ||
           std::string_view{" \t\n=:,;&|()'\""}.find(text[place]) != std::string_view::npos;
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
    if ((at == 0 || is_boundary(at - 1)) && is_boundary(at + word.size())) {
      text.replace(at, word.size(), replacement);
      at += replacement.size();
    } else {
      ++at;
    }
  }
}

}  // namespace cotenant::inline model
