#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cotenant::launcher {

/// How many values an option takes.
enum class option_arity : std::uint8_t {
  none,
  one,
  repeated,  ///< One each time that it is given.
  several,   ///< All the words up to the next option.
  optional,  ///< Like repeated, but the value may be left out, and is then empty.
};

/// One option of one command. Parsing, `--help`, the manual page and the completion all follow it.
struct option_spec {
  std::string name;   ///< Without its dashes.
  std::string value;  ///< What it takes, or its default in brackets.
  std::string help;   ///< Empty hides it.
  option_arity arity = option_arity::one;
  bool is_setting = false;
  /// Throws input_error for a value that is not allowed.
  std::function<void(const std::vector<std::string>&)> store;

  [[nodiscard]] bool needs_value() const {
    return arity != option_arity::none && arity != option_arity::optional;
  }
};

using option_list = std::vector<option_spec>;

option_spec flag_option(const std::string& name, std::string help, bool& target);

/// An option with one value, which is stored in `target` as `parse` returns it.
template <class Target, class Parse = std::identity>
option_spec value_option(const std::string& name, const std::string& value, const std::string& help,
                         Target& target, Parse parse = {}) {
  return {.name = name,
          .value = value,
          .help = help,
          .store = [&target, parse](const std::vector<std::string>& values) {
            target = parse(values.front());
          }};
}

/// A hidden option that is accepted and ignored, because this command behaves that way anyway.
option_spec needless_option(std::string name, option_arity arity = option_arity::none);
/// A hidden option that is always refused, with a cause that helps more than "unknown option".
option_spec refused_option(const std::string& name, const std::string& cause);

void append(option_list& to, option_list more);
option_list concatenated(std::initializer_list<option_list> lists);

}  // namespace cotenant::launcher
