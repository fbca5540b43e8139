#include "workloads/server/header_placeholders.hpp"

#include <ranges>

#include <boost/algorithm/string/replace.hpp>

#include "model/support/secrets.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

namespace {

/// By the placeholder's name.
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
    // Only where it is a whole value, since a header may hold an ordinary word.
    const auto hide = [placeholder = '{' + name + '}', key = key](std::string& word) {
      if (word == key || word.ends_with('=' + key) || word.ends_with(' ' + key) ||
          word.find(' ' + key + ' ') != std::string::npos) {
        boost::replace_last(word, key, placeholder);
      }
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
