#include <boost/algorithm/string/predicate.hpp>

#include "launcher/planning/study.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

/// Null unless it names a setting that holds secrets.
const setting_spec* concealing_setting(std::string_view name) {
  const setting_spec* const spec = workloads::find_setting(name);
  return spec != nullptr && spec->conceal != nullptr ? spec : nullptr;
}

std::string concealed_value(const std::string& flag, const std::string& value) {
  if (flag == "--tenant") {
    return concealed_tenant_flag(value);
  }
  const setting_spec* const spec =
      flag.starts_with("--") ? concealing_setting(flag.substr(2)) : nullptr;
  return spec != nullptr ? spec->conceal(value) : value;
}

}  // namespace

std::string concealed_tenant_flag(const std::string& text) {
  std::vector<std::string> kept;
  bool has_secret = false;
  bool in_secret = false;
  for (const std::string& piece : split(text, ',')) {
    const auto equals = piece.find('=');
    const std::string key = piece.substr(0, equals);
    if (const setting_spec* const spec = concealing_setting(key);
        spec != nullptr && equals != std::string::npos) {
      kept.push_back(key + '=' + spec->conceal(piece.substr(equals + 1)));
      has_secret = in_secret = true;
    } else if (!in_secret || equals != std::string::npos) {
      kept.push_back(piece);
      in_secret = false;
    }
  }
  return has_secret ? joined(kept, ",") : text;
}

std::vector<std::string> concealed_words(std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (const auto equals = word->find('='); equals != std::string::npos) {
      *word = word->substr(0, equals + 1) +
              concealed_value(word->substr(0, equals), word->substr(equals + 1));
    } else if (word + 1 != words.end()) {
      word[1] = concealed_value(*word, word[1]);
    }
  }
  return words;
}

bool may_hold_secrets(std::string_view text) {
  return std::ranges::any_of(workloads::setting_table(), [&](const setting_spec& spec) {
    return spec.conceal != nullptr && boost::icontains(text, spec.name);
  });
}

}  // namespace cotenant::launcher
