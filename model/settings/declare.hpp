#pragma once

// Ties a member of a struct to its text form and its traits, which makes it a setting:
//
//     declare(&fill_settings::words, codec::integer{1, 4096},
//             {.name = "words", .default_text = "256", .help = "..."})

#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "model/settings/codecs.hpp"
#include "model/settings/setting_spec.hpp"

namespace cotenant::inline model {

/// The struct inside `settings` that holds a setting's member.
template <class Block, class Settings>
auto& block_in(Settings& settings) {
  if constexpr (std::is_base_of_v<Block, model::settings>) {
    return settings;
  } else {
    return settings.template own<Block>();
  }
}

/// A codec whose values are sometimes numbers says when, with a function `number`.
template <class T, class Codec>
stored_value stored_form(const T& value, const Codec& form) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::vector<int>>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return std::int64_t{value};
  } else if constexpr (std::is_same_v<T, std::optional<int>>) {
    return value ? stored_value{std::int64_t{*value}} : form.text(value);
  } else if constexpr (requires { form.number(value); }) {
    const auto number = form.number(value);
    return number ? stored_value{*number} : form.text(value);
  } else {
    return form.text(value);
  }
}

template <class T, class Block, class Codec>
setting_spec declare(T Block::* member, const Codec& form, setting_spec spec) {
  if (std::is_same_v<Block, scenario_settings> && spec.scope == setting_scope::tenant) {
    spec.scope = setting_scope::scenario;
  }
  spec.allowed = form.allowed();
  spec.set = [=, name = spec.name](model::settings& settings, const setting_text& text) {
    block_in<Block>(settings).*member = codec::parse_as(name, form, joined(text, ","));
  };
  spec.get = [=](const model::settings& settings) {
    return setting_text{form.text(block_in<Block>(settings).*member)};
  };
  spec.stored = [=](const model::settings& settings) {
    return stored_form(block_in<Block>(settings).*member, form);
  };
  return spec;
}

/// Declares a setting whose flag may be given several times.
template <class T, class Block, class Codec>
setting_spec declare_repeated(std::vector<T> Block::* member, const Codec& form,
                              setting_spec spec) {
  const bool may_be_empty = spec.default_text == "none";
  spec.shape = spec.is_repeated() ? spec.shape : setting_shape::repeated;
  spec.allowed = (may_be_empty ? "none, " : "") + form.allowed();
  spec.set = [=, name = spec.name](model::settings& settings, const setting_text& text) {
    std::vector<T>& values = block_in<Block>(settings).*member;
    values.clear();
    if (may_be_empty && (text.empty() || (text.size() == 1 && canonical_name(text[0]) == "none"))) {
      return;
    }
    for (const auto& piece : text.empty() ? setting_text{""} : text) {
      values.push_back(codec::parse_as(name, form, piece));
    }
  };
  spec.get = [=](const model::settings& settings) {
    setting_text text;
    for (const auto& value : block_in<Block>(settings).*member) {
      text.push_back(form.text(value));
    }
    return text;
  };
  spec.stored = [get = spec.get](const model::settings& settings) {
    return stored_value{get(settings)};
  };
  return spec;
}

}  // namespace cotenant::inline model
