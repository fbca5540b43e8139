#include <filesystem>

#include <pwd.h>
#include <unistd.h>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/export/formats.hpp"
#include "launcher/system/environment.hpp"

namespace cotenant::launcher {
namespace {

/// For use between double quotes. Only a command line gives $ a meaning.
std::string unit_text(const std::string& text, bool in_command) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '%' || (c == '$' && in_command)) {
      escaped += {c, c};
    } else if (c == '"' || c == '\\') {
      escaped += {'\\', c};
    } else {
      escaped += byte < 0x20 || byte >= 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
  }
  return escaped;
}

std::string unit_word(const std::string& text) {
  return '"' +
         rendered(
             text, [](const std::string& each) { return unit_text(each, true); },
             [](const std::string& name) { return "${" + name + '}'; }) +
         '"';
}

std::string environment_line(const std::string& name, const std::string& value) {
  return fmt::format("Environment=\"{}\"\n", unit_text(name + '=' + value, false));
}

std::string unit_name(const std::string& id) { return "cotenant-" + id + ".service"; }

/// The start of a unit. The programs run as whoever exports them, and with that user's PATH.
std::string unit_head(const std::string& id, const std::string& conditions) {
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &user);
  return fmt::format(
      "{}[Unit]\nDescription={}\nPartOf=cotenant.target\nStartLimitIntervalSec=0\n{}\n[Service]"
      "\nUser={}\nRestartSec=2\n{}",
      export_mark, id, conditions, user != nullptr ? user->pw_name : std::to_string(getuid()),
      environment_line("PATH", inherited_environment()["PATH"]));
}

std::string device_lines(const deployed_gpu& gpu) {
  return gpu.is_real() ? environment_line("CUDA_DEVICE_ORDER", "PCI_BUS_ID") +
                             environment_line(gpu.visibility_variable(), gpu.device)
                       : "";
}

std::string pipe_lines(const deployed_gpu& gpu) {
  return fmt::format("Environment={}=%t/cotenant-{}\nEnvironment={}=2\n", mps_pipe_variable,
                     gpu.id(), mps_protocol_variable);
}

std::string daemon_unit(const deployed_gpu& gpu) {
  // The replicas stop with their daemon, and it brings them back when it is started again.
  const auto replicas = analysis::mapped(
      gpu.replicas, [](const deployed_replica& each) { return unit_name(each.id); });
  return unit_head(gpu.id() + "-mps", "Wants=" + joined(replicas, " ") + '\n') + device_lines(gpu) +
         pipe_lines(gpu) +
         fmt::format(
             "Environment={}=%t/"
             "cotenant-{}\nRuntimeDirectory=cotenant-{}\nRuntimeDirectoryMode=0700\n"
             "ExecStart=/usr/bin/env nvidia-cuda-mps-control -f\nExecStartPost=/bin/sh -c "
             "{}\nExecStop=-/bin/sh -c {}\nRestart=always\n",
             mps_log_variable, gpu.id(), gpu.id(),
             unit_word(fmt::format("until {}; do sleep 1; done", mps_answering_line)),
             unit_word("echo quit | nvidia-cuda-mps-control"));
}

std::string replica_unit(const deployed_gpu& gpu, const deployed_replica& replica) {
  const std::string conditions =
      gpu.under_mps ? fmt::format("BindsTo={0}\nAfter={0}\n", unit_name(gpu.id() + "-mps")) : "";
  std::string text = unit_head(replica.id, conditions + "After=network.target\n") +
                     (gpu.under_mps ? pipe_lines(gpu) : device_lines(gpu));
  std::vector<std::string> words{"-C", std::filesystem::current_path() / replica.folder};
  for (const auto& [name, value] : replica.variables) {
    if (std::ranges::none_of(pieces_of(value), &text_piece::is_secret)) {
      text += environment_line(name, value);
    } else if (!is_passed_secret(name, value)) {
      words.push_back(fmt::format("{}={}", name, value));
    }
  }
  // Each secret has a file, so that a program gets no other's.
  for (const std::string& name : replica.secrets()) {
    text += fmt::format("EnvironmentFile=/etc/cotenant/{}.env\n", name);
  }
  if (!replica.folder.empty()) {
    text += "ExecStartPre=/usr/bin/env mkdir -p " + unit_word(words[1]) + '\n';
  }
  if (replica.needs_observer) {
    text += "ExecStartPre=/usr/bin/env test -r " + unit_word(replica.observer) + '\n';
  }
  analysis::append(words, replica.command);
  text += "ExecStart=/usr/bin/env " + joined(analysis::mapped(words, unit_word), " ") + '\n';
  if (gpu.under_mps) {
    const std::string is_own =
        fmt::format("grep -qF /{} /proc/$client/cgroup", unit_name(replica.id));
    text += "ExecStop=-/bin/sh -c " + unit_word(client_ending_line(is_own)) + '\n';
  }
  return text + (replica.is_server() ? "Restart=always\n" : "Restart=on-failure\n");
}

}  // namespace

exported_files systemd_files(const deployment& gpus) {
  check_ports(gpus);
  exported_files files{
      .commands = {
          {"Install", "sudo cp cotenant* /etc/systemd/system/ && sudo systemctl daemon-reload"},
          {"Start", "sudo systemctl enable --now cotenant.target"},
          {"Stop", "sudo systemctl stop cotenant.target"}}};
  for (const deployed_gpu& gpu : gpus) {
    if (gpu.under_mps) {
      files.texts[unit_name(gpu.id() + "-mps")] = daemon_unit(gpu);
    }
    for (const deployed_replica& each : gpu.replicas) {
      files.texts[unit_name(each.id)] = replica_unit(gpu, each);
    }
  }
  std::string wants;
  for (const auto& each : files.texts) {
    wants += "Wants=" + each.first + '\n';
  }
  files.texts["cotenant.target"] = fmt::format(
      "{}[Unit]\nDescription=The tenants of this machine's "
      "GPUs\n{}\n[Install]\nWantedBy=multi-user.target\n",
      export_mark, wants);
  return files;
}

}  // namespace cotenant::launcher
