#include <filesystem>
#include <memory>
#include <ostream>

#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/lists.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/export/formats.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/files.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

struct export_options : deployment_site {
  std::optional<export_target> to;
  std::optional<std::string> folder;
  bool overwrite = false;

  [[nodiscard]] bool has_containers() const {
    return target == export_target::compose || target == export_target::kubernetes ||
           target == export_target::hami;
  }
};

exported_files files_for(export_target target, const deployment& gpus) {
  constexpr std::array exporters{shell_files, systemd_files,    compose_files,
                                 slurm_files, kubernetes_files, hami_files};
  static_assert(exporters.size() == names_of(export_target{}).size());
  return exporters.at(static_cast<std::size_t>(target))(gpus);
}

analysis::table endpoint_table(const deployment& gpus) {
  analysis::table grid{
      .caption = "Servers",
      .columns = {{"tenant", false}, {"gpu"}, {"replica", false}, {"url", false}, {"weight"}},
      .notes = {"Send each the part of its tenant's requests that its weight gives."}};
  for (const deployed_gpu& gpu : gpus) {
    for (const deployed_replica& each :
         analysis::filtered(gpu.replicas, &deployed_replica::is_server)) {
      grid.rows.push_back({each.tenant, std::to_string(gpu.number), each.id, each.url,
                           fmt::format("{:.4g}", each.weight)});
    }
  }
  return grid;
}

/// Writes nothing unless it can write all.
void write_files(const exported_files& files, const std::filesystem::path& folder,
                 const std::vector<std::string>& inputs, bool overwrite) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  require(!failure,
          fmt::format("dir: cannot create {}: {}", in_quotes(folder.string()), failure.message()));
  for (const auto& [name, text] : files.texts) {
    check_files_differ(inputs, {}, {{"dir", folder / name}});
    require(overwrite || !exists(folder / name),
            fmt::format("dir: {} exists; name another folder, or add --overwrite",
                        in_quotes((folder / name).string())));
    check_writable("dir", folder / name, overwrite);
  }
  for (const auto& [name, text] : files.texts) {
    write_output(folder / name, [&](std::ostream& out) { out << text; });
    if (text.starts_with("#!")) {
      permissions(folder / name, std::filesystem::perms::owner_exec,
                  std::filesystem::perm_options::add);
    }
  }
}

/// Files that an earlier export of the same kind left, which would be started with the new ones.
std::vector<std::string> stale_files(const exported_files& files,
                                     const std::filesystem::path& folder) {
  const auto endings = analysis::set_of(
      files.texts, [](const auto& each) { return std::filesystem::path{each.first}.extension(); });
  std::vector<std::string> stale;
  for (const std::filesystem::path& path : entries_of(folder)) {
    if ((path.extension() == ".service" || path.extension() == ".sbatch") &&
        endings.contains(path.extension()) && !files.texts.contains(path.filename()) &&
        is_regular_file(path) &&
        read_small_file(path).value_or("").find(export_mark) != std::string::npos) {
      stale.push_back(path.filename());
    }
  }
  return stale;
}

std::vector<std::string> export_notes(const analysis::report& report, const deployment& gpus,
                                      const export_options& options) {
  std::vector<std::string> notes;
  std::set<std::string> secrets;
  std::set<std::string> images;
  for (const deployed_gpu& gpu : gpus) {
    for (const deployed_replica& each : gpu.replicas) {
      secrets.merge(each.secrets());
      images.insert(each.image);
    }
  }
  if (report.placement
          ? !report.placement->holds
          : !analysis::meets_needs(report.points[report.tunings.front().recommended])) {
    notes.emplace_back("A verdict of this decision is undecided.");
  }
  if (report.placement &&
      !std::ranges::all_of(report.placement->gpus, &analysis::gpu_outcome::is_measured)) {
    notes.emplace_back("Not every GPU was measured; `launcher place --verify` does that.");
  }
  if (!secrets.empty()) {
    notes.push_back(fmt::format("The files refer to secrets that you have to supply: {}.",
                                and_list({secrets.begin(), secrets.end()})));
  }
  if (options.has_containers() && images.contains(default_image)) {
    notes.push_back(
        fmt::format("The programs must be in the image {}; --image names another.", default_image));
  }
  if (std::ranges::any_of(report.design.points, [&](std::size_t index) {
        return workloads::any_workload(report.points[index].scenario(),
                                       &workloads::workload_traits::unmodified, false);
      })) {
    notes.emplace_back(
        "A program that takes its queries from the client library gets them for only a second "
        "without the launcher. Give it work of its own before you deploy it.");
  }
  return notes;
}

int run_export(export_options& options, const invocation& given) {
  require(options.to && options.folder,
          "export: say what to write and where, as in --to systemd --dir deploy");
  options.target = options.to.value_or(export_target{});
  const std::string folder = options.folder.value_or("");
  require(options.images.empty() || options.has_containers(),
          "image: it is for compose, kubernetes and hami");
  require(options.devices.empty() || (options.target != export_target::slurm &&
                                      options.target != export_target::kubernetes),
          fmt::format("devices: {} chooses them itself", name_of(options.target)));
  const results merged = analysis::merge_results(load_all_results(given.operands));
  const analysis::report report = analysis::analyse(merged);
  const deployment gpus = deployment_in(report, options);
  exported_files files = files_for(options.target, gpus);
  const analysis::table endpoints = endpoint_table(gpus);
  if (!endpoints.rows.empty()) {
    files.texts["endpoints.csv"] = analysis::to_csv(analysis::document{.blocks = {endpoints}});
  }
  const auto stale = stale_files(files, folder);
  require(stale.empty(),
          fmt::format("dir: an earlier export has left {}, which this one does not have; "
                      "stop and remove that, or name another folder",
                      printable(and_list(stale))));
  write_files(files, folder, given.operands, options.overwrite);

  analysis::document summary{
      .blocks = {
          analysis::paragraph{fmt::format(
              "Wrote {} for {} into the folder {}. Nothing has been started. In that folder:",
              counted(std::ssize(files.texts), "file"), counted(std::ssize(gpus), "GPU"), folder)},
          analysis::fact_list{files.commands}}};
  if (!endpoints.rows.empty()) {
    summary.blocks.emplace_back(endpoints);
  }
  if (auto notes = export_notes(report, gpus, options); !notes.empty()) {
    summary.blocks.emplace_back(analysis::heading{"Notes"});
    summary.blocks.emplace_back(analysis::bullet_list{std::move(notes)});
  }
  print_document(summary, {}, {});
  return exit_done;
}

std::vector<std::string> parse_devices(const std::string& text) {
  static const RE2 form{R"(0|[1-9]\d{0,3}|(GPU|MIG)-[\w/-]+)"};
  std::vector<std::string> devices = split(text, ',');
  for (const std::string& each : devices) {
    require(RE2::FullMatch(each, form),
            fmt::format("devices: {} is neither a device's number nor its UUID", in_quotes(each)));
  }
  return devices;
}

}  // namespace

subcommand export_command() {
  const auto options = std::make_shared<export_options>();
  const auto store_images = [options](const std::vector<std::string>& texts) {
    for (const std::string& each : texts) {
      const std::size_t image = each.rfind('=') + 1;
      require(image < each.size(), "image: its name is missing");
      options->images[each.substr(0, std::max<std::size_t>(image, 1) - 1)] = each.substr(image);
    }
  };
  return {
      .name = "export",
      .help = "Write the files that deploy a placement, or a result of tune. It starts nothing.",
      .operands = "results-files",
      .operands_help = "The results of place, or of its parts, or of tune.",
      .needs_operands = true,
      .options =
          {target_option("to", "What to write the files for.", options->to),
           value_option("dir", "DIR", "Where to write them.", options->folder),
           value_option("gpus", "LIST",
                        "Only these GPUs of the placement, such as 9-16 for a second machine.",
                        options->gpus,
                        [](const std::string& text) {
                          return codec::parse_as("gpus", codec::unit_mask{}, text);
                        }),
           value_option("devices", "LIST", "The number or UUID of each GPU's device [0,1,...].",
                        options->devices, parse_devices),
           value_option("port", "N", "The first port of the servers [8000].", options->first_port,
                        [](const std::string& text) {
                          return codec::parse_as("port", codec::integer{1, 65'535}, text);
                        }),
           {.name = "image",
            .value = "[TENANT=]IMAGE",
            .help = "The container image that holds the programs. Repeatable.",
            .arity = option_arity::repeated,
            .store = store_images},
           flag_option("overwrite", "Replace files that exist.", options->overwrite),
           needless_option("quiet")},
      .run = [options](const invocation& given) { return run_export(*options, given); }};
}

}  // namespace cotenant::launcher
