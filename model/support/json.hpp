#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "model/support/error.hpp"
#include "model/support/json_fwd.hpp"
#include "model/support/names.hpp"

/// The library's own conversion would wrap or cut a number that does not fit, without a word.
template <class T>
  requires std::integral<T> && (sizeof(T) > 1)
struct nlohmann::adl_serializer<T> {
  template <class Json>
  static void to_json(Json& to, T value) {
    nlohmann::to_json(to, value);
  }

  template <class Json>
  static void from_json(const Json& from, T& value) {
    const auto take = [&](auto number) {
      value = static_cast<T>(number);
      return std::in_range<T>(number);
    };
    if (!from.is_number_integer() ||
        !(from.is_number_unsigned()
              ? take(from.template get_ref<const typename Json::number_unsigned_t&>())
              : take(from.template get_ref<const typename Json::number_integer_t&>()))) {
      throw cotenant::input_error("a value is not a whole number, or is out of range");
    }
  }
};

namespace cotenant::inline model {

/// Parses untrusted text. Throws input_error if it is not JSON or is absurdly deep or wide.
json parse_json(std::string_view text);

// A user's records may be JSON Lines, an array, or objects that each take many lines. These two
// functions step through all of them alike.

/// The text from the next record on.
std::string_view without_json_separators(std::string_view text);
/// The object at the start of a text, which is not parsed yet. Throws input_error if there is none.
std::string_view first_json_object(std::string_view text);

/// Serialises, replacing bytes that are not UTF-8 rather than losing the record.
std::string dump_json(const json& value, int indent = -1);

template <class T>
json as_json(const T& value) {
  if constexpr (named_enum<T>) {
    return name_of(value);
  } else {
    return value;
  }
}

/// What is not known is null, never 0.
template <class T>
json as_json(const std::optional<T>& value) {
  return value ? as_json(*value) : json(nullptr);
}

template <class T>
void read_json(const json& from, T& value) {
  if constexpr (named_enum<T>) {
    const auto found = enum_named<T>(from.get<std::string>());
    if (!found) {
      throw unknown_name("unknown value " + dump_json(from));
    }
    value = *found;
  } else {
    from.get_to(value);
  }
}

template <class T>
void read_json(const json& from, std::optional<T>& value) {
  if (from.is_null()) {
    value.reset();
  } else {
    read_json(from, value.emplace());
  }
}

/// A missing key keeps its default, which is how older files open after a field is added.
template <class T>
void read_field(const json& object, std::string_view key, T& value) {
  const auto& fields = object.get_ref<const json::object_t&>();
  for (const auto& [name, field] : fields) {
    if (name == key) {
      read_json(field, value);
      return;
    }
  }
}

}  // namespace cotenant::inline model

// The library's own field macros support neither ordered objects nor std::optional in 3.11.
#define COTENANT_WRITE_FIELD(field) object[#field] = as_json(value.field);
#define COTENANT_READ_FIELD(field) read_field(object, #field, value.field);
#define COTENANT_JSON_FIELDS(type, ...)                                                      \
  void to_json(json& object, const type& value) {                                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(COTENANT_WRITE_FIELD, __VA_ARGS__))             \
  }                                                                                          \
  void from_json(const json& object, type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(COTENANT_READ_FIELD, __VA_ARGS__))              \
  }
