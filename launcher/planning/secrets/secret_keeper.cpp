#include "launcher/planning/secrets/secret_keeper.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "launcher/planning/secrets/secret_spotting.hpp"
#include "launcher/system/environment.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

std::string secret_keeper::placeholder_for(const std::string& name, const std::string& value) {
  for (int number = 1;; ++number) {
    std::string placeholder = number == 1 ? fmt::format("{{secret:{}}}", name)
                                          : fmt::format("{{secret:{}_{}}}", name, number);
    if (kept_.values.emplace(placeholder, value).first->second == value) {
      return placeholder;
    }
  }
}

void secret_keeper::learn_from(const std::string& text) {
  for (const secret_spot& spot : secrets_in(text, "--env")) {
    if (spot.length >= 2 * shortest_secret) {
      unwritten_.emplace(spot.name, text.substr(spot.start, spot.length));
    }
  }
}

secrets secret_keeper::kept() const {
  secrets all = kept_;
  for (const auto& each : unwritten_) {
    all.values.emplace(fmt::format("{{unwritten:{}}}", all.values.size()), each.second);
  }
  return all;
}

// NOLINTNEXTLINE(misc-no-recursion): only for a param, and once
std::string secret_keeper::concealed(std::string text, const std::string& flag) {
  static const RE2 placeholder{R"(\{([\w.-]+)\})"};
  static const RE2 concealed_already{R"(\{(secret|header):)"};
  const std::size_t equals = text.find('=');
  if (const auto filled = secret_params_.find(text.substr(0, equals));
      flag == "--param" && equals != std::string::npos && filled != secret_params_.end()) {
    // The value is judged as it would be where it is filled in.
    const std::string piece = filled->second + '=' + text.substr(equals + 1);
    return filled->first + concealed(piece, "--env").substr(filled->second.size());
  }
  const std::vector<secret_spot> spots = secrets_in(text, flag);
  for (const secret_spot& spot : spots | std::views::reverse) {
    const std::string value = text.substr(spot.start, spot.length);
    if (std::string name; RE2::FullMatch(value, placeholder, &name)) {
      secret_params_.emplace(name, boost::to_lower_copy(spot.name));
    } else if (!RE2::PartialMatch(value, concealed_already)) {
      text.replace(spot.start, spot.length, placeholder_for(spot.name, value));
    }
  }
  for (const auto& [name, value] : unwritten_) {
    if (text.find(value) != std::string::npos) {
      static_cast<void>(placeholder_for(name, value));
    }
  }
  // A secret may be repeated where nothing names it. A short one may be an ordinary word there.
  for (const auto& [known, value] : kept_.values) {
    if (value.size() >= 2 * shortest_secret) {
      replace_whole_words(text, value, known);
    }
  }
  return text;
}

std::vector<std::string> secret_keeper::concealed(const std::vector<std::string>& words) {
  std::vector<std::string> hidden;
  hidden.reserve(words.size());
  for (std::string before; const std::string& word : words) {
    hidden.push_back(concealed(word, std::exchange(before, word)));
  }
  return hidden;
}

void secret_keeper::conceal(tenant_settings& settings) {
  // A further pass finds the repeats of what the last one has found.
  for (std::size_t known = SIZE_MAX; known != kept_.values.size() + secret_params_.size();) {
    known = kept_.values.size() + secret_params_.size();
    workloads::change_program_texts(settings, [&](const setting_spec& spec, setting_text& pieces) {
      if (spec.shape == setting_shape::words) {
        pieces = concealed(pieces);
        return;
      }
      for (std::string& piece : pieces) {
        piece = concealed(piece, "--" + spec.name);
      }
    });
  }
}

void secret_keeper::look_up_placeholders(const tenant_settings& settings) {
  static const RE2 form{R"((\{secret:(\w+)\}))"};
  tenant_settings copy = settings;
  workloads::change_program_texts(copy, [&](const setting_spec& spec, const setting_text& pieces) {
    const std::string text = joined(pieces, " ");
    std::string placeholder;
    std::string name;
    for (re2::StringPiece rest = text; RE2::FindAndConsume(&rest, form, &placeholder, &name);) {
      const environment variables = inherited_environment();
      require(
          variables.contains(name),
          fmt::format("{}: {} stands for a secret, which is never saved; write its value there, "
                      "or set the environment variable {}",
                      spec.name, placeholder, name));
      kept_.values.emplace(placeholder, variables.at(name));
    }
  });
}

void conceal_secrets(results& stored) {
  secret_keeper keeper;
  for (point& each : stored.points) {
    for (tenant& one : each.scenario.tenants) {
      keeper.conceal(one.settings);
    }
    for (trial& measured : each.trials) {
      if (measured.error) {
        measured.error = keeper.kept().blanked(*measured.error);
      }
    }
  }
  for (run_header& run : stored.runs) {
    run.command = keeper.concealed(run.command);
  }
}

}  // namespace cotenant::launcher
