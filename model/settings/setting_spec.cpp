#include "model/settings/setting_spec.hpp"

namespace cotenant::inline model {

std::string setting_spec::display(const model::settings& settings) const {
  setting_text text = get(settings);
  for (std::string& piece : text) {
    // Output is cleaned of control characters, which would make it another command.
    if (shape == setting_shape::words && printable(piece) != piece) {
      piece = shell_line({piece});
    }
  }
  return text.empty() ? "none" : joined(text, shape == setting_shape::words ? " " : " / ");
}

std::vector<setting_spec> concatenated(std::initializer_list<std::vector<setting_spec>> lists) {
  std::vector<setting_spec> all;
  for (const auto& list : lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

}  // namespace cotenant::inline model
