#include "model/settings/setting_spec.hpp"

namespace cotenant::inline model {

std::string setting_spec::display(const model::settings& settings) const {
  const setting_text text = get(settings);
  return text.empty() ? "none" : joined(text, shape == setting_shape::words ? " " : " / ");
}

}  // namespace cotenant::inline model
