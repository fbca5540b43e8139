#pragma once

// Settings as TOML files write them. Study files and fleet files share this.

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "launcher/planning/files/toml.hpp"
#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// An error that knows its line. read_toml adds the file's name.
class located_error : public std::runtime_error {
 public:
  located_error(const toml::node& at, std::string_view cause);
};

/// The lines of the file. They are kept for values that must reach a program exactly as typed.
using source_lines = std::vector<std::string>;

/// Parses a file's text for `read`. Throws input_error with the file's name and the line.
void read_toml(std::string_view text, const std::string& name,
               const std::function<void(const source_lines&, const toml::table&)>& read);

/// Calls `visit(name, value)` for each key in the order of the file, and puts the line on errors.
void for_each_key(const toml::node& node,
                  const std::function<void(const std::string&, const toml::node&)>& visit,
                  bool exact_keys = false);

/// Throws input_error for an array or a table.
std::string text_of(const toml::node& node);

/// `others` are the other keys that are valid here. They are offered for a misspelt key.
void read_setting(const source_lines& source, choice_list& into, const std::string& key,
                  const toml::node& value, std::vector<std::string> others);

}  // namespace cotenant::launcher
