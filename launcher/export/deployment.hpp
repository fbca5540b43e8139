#pragma once

// What is to run where, free of any format. Its texts may hold {secret:NAME}.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/report/report.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

struct deployed_replica {
  std::string id;  ///< "gpu1-search". It is safe as a name in every format.
  std::string tenant;
  std::size_t worker = 0;  ///< Its index in its GPU's point.
  std::vector<std::string> command;
  environment variables;
  std::string folder;  ///< Empty for the current one.
  std::string image;
  std::optional<int> port;
  std::string url;              ///< Empty unless it is a server.
  double weight = 1;            ///< Its part of the tenant's requests.
  double bytes = 0;             ///< Its peak device memory, or 0 if that is not known.
  std::string observer;         ///< The library that lets it be watched. Empty if it has none.
  bool needs_observer = false;  ///< That applies its mask too.

  /// Other programs are started again only after a failure.
  [[nodiscard]] bool is_server() const { return !url.empty(); }
  /// The names of the secrets that it refers to.
  [[nodiscard]] std::set<std::string> secrets() const;
};

struct deployed_gpu {
  int number = 1;
  std::size_t point = 0;  ///< The one that evaluated it.
  device_info card;
  std::string device;  ///< Its number or UUID on the machine.
  bool under_mps = false;
  int cpus = 1;  ///< What a scheduler should set aside for it.
  std::vector<deployed_replica> replicas;

  [[nodiscard]] std::string id() const { return "gpu" + std::to_string(number); }
  [[nodiscard]] bool is_real() const { return card.backend != backend_kind::host; }
  [[nodiscard]] const char* visibility_variable() const;
};

using deployment = std::vector<deployed_gpu>;

/// No registry but the machine's own can supply this one.
constexpr const char* default_image = "localhost/services:latest";

/// What the results cannot know.
struct deployment_site {
  export_target target{};
  std::optional<unit_set> gpus;               ///< The numbers of those to deploy. Null for all.
  std::vector<std::string> devices;           ///< One for each of those. Empty counts from 0.
  std::map<std::string, std::string> images;  ///< By tenant, and under "" for all others.
  int first_port = 8000;
};

/// The decision of `place` or `tune`. Throws input_error if there is none, if it misses its
/// targets, or if the site's target cannot express it.
deployment deployment_in(const analysis::report& report, const deployment_site& site);

/// A text in its literal parts and its secrets.
struct text_piece {
  std::string text;
  bool is_secret = false;  ///< The text is then the name of an environment variable.
};
std::vector<text_piece> pieces_of(const std::string& text);

/// Whether the variable only passes on the secret of its own name.
bool is_passed_secret(const std::string& name, const std::string& value);

}  // namespace cotenant::launcher
