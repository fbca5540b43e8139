#include "launcher/commands/cli/option_spec.hpp"

#include <algorithm>
#include <utility>

#include "model/settings/codecs.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {

option_spec flag_option(const std::string& name, std::string help, bool& target) {
  return {.name = name,
          .help = std::move(help),
          .arity = option_arity::none,
          .store = [name, &target](const std::vector<std::string>& values) {
            target = codec::parse_as(name, codec::truth{}, values.back());
          }};
}

option_spec needless_option(std::string name, option_arity arity) {
  return {.name = std::move(name), .arity = arity, .store = [](const std::vector<std::string>&) {}};
}

option_spec refused_option(const std::string& name, const std::string& cause) {
  return {.name = name,
          .arity = option_arity::optional,
          .store = [message = name + ": " + cause](const std::vector<std::string>&) {
            throw input_error(message);
          }};
}

void append(option_list& to, option_list more) { std::ranges::move(more, std::back_inserter(to)); }

option_list concatenated(std::initializer_list<option_list> lists) {
  option_list all;
  for (const option_list& each : lists) {
    append(all, each);
  }
  return all;
}

}  // namespace cotenant::launcher
