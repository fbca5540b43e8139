#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

namespace cotenant::inline model {

/// An enumeration with a `names_of` overload beside it that lists its names in declaration order.
template <class Enum>
concept named_enum = std::is_enum_v<Enum> && requires(Enum value) { names_of(value); };

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> names(Text... text) {
  return {text...};
}

template <named_enum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <named_enum Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  const auto all = names_of(Enum{});
  const auto found = std::find(all.begin(), all.end(), name);
  if (found == all.end()) {
    return std::nullopt;
  }
  return static_cast<Enum>(found - all.begin());
}

}  // namespace cotenant::inline model
