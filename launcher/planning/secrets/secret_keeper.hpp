#pragma once

#include <set>

#include "model/results/results.hpp"
#include "model/support/secrets.hpp"

namespace cotenant::launcher {

/// Takes the secrets out of settings, and leaves placeholders such as {secret:HF_TOKEN}. Different
/// values get different placeholders, so that points can still be told apart.
class secret_keeper {
 public:
  void conceal(tenant_settings& settings);
  /// `flag` is the word before it on a command line.
  [[nodiscard]] std::string concealed(std::string text, const std::string& flag = "");
  [[nodiscard]] std::vector<std::string> concealed(const std::vector<std::string>& words);

  /// A placeholder that the user wrote takes the environment variable of its name. Throws
  /// input_error if there is none.
  void look_up_placeholders(const tenant_settings& settings);

  /// Notes the secrets of a text that is no setting, but that a program may repeat: a variable that
  /// it inherits, or a body from a file.
  void learn_from(const std::string& text);

  [[nodiscard]] secrets kept() const;

 private:
  [[nodiscard]] std::string placeholder_for(const std::string& name, const std::string& value);

  secrets kept_;
  std::set<std::pair<std::string, std::string>> unwritten_;  ///< Names and values.
  /// The params that fill the place of a secret, with the name of that.
  std::map<std::string, std::string> secret_params_;
};

/// Earlier releases saved secrets, which must not reach a report.
void conceal_secrets(results& stored);

}  // namespace cotenant::launcher
