#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <nlohmann/json_fwd.hpp>

namespace cotenant::inline model {

/// Keeps keys in the order they were written, so that files read like their documentation.
using json = nlohmann::ordered_json;

}  // namespace cotenant::inline model

/// Declares `to_json` and `from_json` for each of these types. COTENANT_JSON_FIELDS defines them.
#define COTENANT_DECLARE_JSON(...) \
  BOOST_PP_SEQ_FOR_EACH(COTENANT_DECLARE_JSON_OF, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define COTENANT_DECLARE_JSON_OF(round, data, type) \
  void to_json(json& object, const type& value);    \
  void from_json(const json& object, type& value); /* NOLINT(bugprone-macro-parentheses) */
