#include "workloads/server/header_placeholders.hpp"

#include <ranges>

#include "model/support/secrets.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

namespace {

/// Matches inside a longer word or a path are left alone, since a header may hold a common word.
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

/// The last word of each header's value, by the name of its placeholder.
std::map<std::string, std::string> keys_in(const std::vector<std::string>& headers) {
  std::map<std::string, std::string> keys;
  for (const std::string& header : headers) {
    if (std::string key = header.substr(header.rfind(' ') + 1); key.size() >= shortest_secret) {
      keys.emplace("header:" + header.substr(0, header.find(':')), std::move(key));
    }
  }
  return keys;
}

}  // namespace

void hide_header_values(tenant_settings& settings) {
  for (const auto& [name, key] : keys_in(settings.own<server_settings>().headers)) {
    const auto hide = [&, placeholder = '{' + name + '}', key = key](std::string& text) {
      replace_whole_words(text, key, placeholder);
    };
    std::ranges::for_each(settings.own<command::program_settings>().command | std::views::drop(1),
                          hide);
    std::ranges::for_each(settings.env, hide);
  }
}

command::placeholder_lookup header_values(const std::vector<std::string>& headers) {
  return [keys = keys_in(headers)](const std::string& name) {
    return keys.contains(name) ? std::optional{keys.at(name)} : std::nullopt;
  };
}

}  // namespace cotenant::workloads::server
