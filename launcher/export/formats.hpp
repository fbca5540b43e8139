#pragma once

// The exporters, each in the file of its name. They throw input_error for what they cannot express.

#include <functional>

#include "launcher/export/deployment.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::launcher {

struct exported_files {
  std::map<std::string, std::string> texts;  ///< By name.
  /// How to start and stop them, from within their folder.
  std::vector<std::pair<std::string, std::string>> commands;
};

exported_files shell_files(const deployment& gpus);
exported_files systemd_files(const deployment& gpus);
exported_files compose_files(const deployment& gpus);
exported_files slurm_files(const deployment& gpus);
exported_files kubernetes_files(const deployment& gpus);
exported_files hami_files(const deployment& gpus);

// What they share.

constexpr std::string_view export_mark = "# Written by `launcher export`.\n";

/// A bash script that runs these GPUs until it is stopped. `heading` is lines of comment. Relative
/// paths begin at `base`, unless that is empty.
std::string supervising_script(const deployment& gpus, const std::string& heading,
                               const std::string& base);

/// A line for sh that ends the GPU work of each MPS client whose process id, in $client, passes the
/// test. A client that is killed with work in flight can take the others down.
std::string client_ending_line(std::string_view test);

/// A line for sh that succeeds once the MPS daemon answers.
constexpr const char* mps_answering_line = "echo get_server_list | nvidia-cuda-mps-control";

/// A text whose literal parts and secrets are each written in a format's own way.
std::string rendered(const std::string& text,
                     const std::function<std::string(const std::string&)>& literal,
                     const std::function<std::string(const std::string&)>& secret);

/// Throws input_error if servers that share a network would listen on the same port.
void check_ports(const deployment& gpus);

/// Throws input_error unless containers can be given these GPUs and folders.
void check_containers(const deployment& gpus);

std::string to_yaml(const json& document);

}  // namespace cotenant::launcher
