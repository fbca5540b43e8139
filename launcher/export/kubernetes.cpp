// Kubernetes, with NVIDIA's device plugin or with HAMi.

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/export/formats.hpp"
#include "model/support/checksum.hpp"
#include "model/support/error.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

constexpr const char* name_label = "app.kubernetes.io/name";

json object_named(const std::string& version, const std::string& kind, const std::string& id) {
  return {{"apiVersion", version},
          {"kind", kind},
          {"metadata",
           {{"name", "cotenant-" + id}, {"labels", {{"app.kubernetes.io/part-of", "cotenant"}}}}}};
}

std::string container_text(const std::string& text) {
  return rendered(
      text, [](const std::string& each) { return boost::replace_all_copy(each, "$", "$$"); },
      [](const std::string& name) { return "$(" + name + ')'; });
}

/// A container with its replicas' secrets and ports.
json container_for(const std::vector<deployed_replica>& replicas) {
  json container = {{"name", "tenants"},
                    {"image", replicas.front().image},
                    {"imagePullPolicy", "IfNotPresent"},
                    {"env", json::array()}};
  std::set<std::string> secrets;
  for (const deployed_replica& each : replicas) {
    secrets.merge(each.secrets());
    if (each.port) {
      container["ports"].push_back({{"containerPort", *each.port}});
    }
  }
  for (const std::string& name : secrets) {
    container["env"].push_back(
        {{"name", name}, {"valueFrom", {{"secretKeyRef", {{"name", "cotenant"}, {"key", name}}}}}});
  }
  return container;
}

/// Adds what keeps a pod running, and a Service for each of its ports. A pod without a server may
/// finish, and so is a Job.
void add_pod(std::vector<json>& to, const std::string& id, json pod,
             const std::vector<deployed_replica>& replicas) {
  const json labels = {{name_label, "cotenant-" + id}};
  pod["metadata"]["labels"] = labels;
  pod["spec"]["terminationGracePeriodSeconds"] = 60;
  if (std::ranges::any_of(replicas, &deployed_replica::is_server)) {
    // A rolling update would put two of each on the GPU, or wait for a free one.
    to.emplace_back(object_named("apps/v1", "Deployment", id))["spec"] = {
        {"replicas", 1},
        {"strategy", {{"type", "Recreate"}}},
        {"selector", {{"matchLabels", labels}}},
        {"template", pod}};
  } else {
    pod["spec"]["restartPolicy"] = "OnFailure";
    to.emplace_back(object_named("batch/v1", "Job", id))["spec"]["template"] = pod;
  }
  for (const deployed_replica& each : replicas) {
    if (each.port) {
      json& spec = to.emplace_back(object_named("v1", "Service", each.id))["spec"];
      spec["selector"] = labels;
      spec["ports"].push_back({{"port", *each.port}});
    }
  }
}

exported_files manifest_of(const std::vector<json>& objects) {
  return {{{"kubernetes.yaml",
            std::string{export_mark} + joined(analysis::mapped(objects, to_yaml), "---\n")}},
          {{"Start", "kubectl apply -f kubernetes.yaml"},
           {"Stop", "kubectl delete -f kubernetes.yaml"}}};
}

json hami_pod(const deployed_gpu& gpu, const deployed_replica& replica) {
  json container = container_for({replica});
  container["command"] = analysis::mapped(replica.command, container_text);
  for (const auto& [name, value] : replica.variables) {
    if (!is_passed_secret(name, value)) {
      container["env"].push_back({{"name", name}, {"value", container_text(value)}});
    }
  }
  if (!replica.folder.empty()) {
    container["workingDir"] = replica.folder;
  }
  json pod = {{"metadata", json::object()}};
  if (gpu.is_real()) {
    require(gpu.device.starts_with("GPU-"),
            "devices: HAMi keeps pods together only by their GPU's UUID; give one for each GPU, as "
            "`nvidia-smi -L` lists them");
    require(replica.bytes > 0, "to: HAMi needs each replica's memory, and that of " +
                                   in_quotes(replica.tenant) + " was not measured");
    const double part = replica.bytes / analysis::sum_of(gpu.replicas, &deployed_replica::bytes);
    const double bytes = std::max(replica.bytes, part * gpu.card.usable_bytes());
    container["resources"]["limits"] = {
        {"nvidia.com/gpu", 1}, {"nvidia.com/gpumem", std::llround(std::ceil(bytes / 0x1p20))}};
    pod["metadata"]["annotations"]["nvidia.com/use-gpuuuid"] = gpu.device;
  }
  pod["spec"]["containers"].push_back(container);
  return pod;
}

}  // namespace

/// The device plugin does not let a pod choose its neighbours. So one pod takes a whole GPU, and
/// runs its tenants with the shell's script.
exported_files kubernetes_files(const deployment& gpus) {
  check_containers(gpus);
  std::vector<json> objects;
  for (deployed_gpu gpu : gpus) {
    require(analysis::set_of(gpu.replicas, &deployed_replica::image).size() == 1,
            "image: with the device plugin a GPU's tenants share one container; give one image "
            "that holds them all");
    gpu.device = "0";
    const std::string script = supervising_script({gpu}, "", "");
    objects.emplace_back(object_named("v1", "ConfigMap", gpu.id()))["data"]["run.sh"] = script;
    json container = container_for(gpu.replicas);
    container["command"] = json::array({"bash", "/cotenant/run.sh"});
    container["volumeMounts"] =
        json::array({{{"name", "script"}, {"mountPath", "/cotenant"}},
                     {{"name", "shared-memory"}, {"mountPath", "/dev/shm"}}});
    container["resources"]["requests"]["cpu"] = gpu.cpus;
    json spec = {
        {"volumes",
         json::array({{{"name", "script"}, {"configMap", {{"name", "cotenant-" + gpu.id()}}}},
                      {{"name", "shared-memory"}, {"emptyDir", {{"medium", "Memory"}}}}})}};
    if (gpu.is_real()) {
      container["resources"]["limits"]["nvidia.com/gpu"] = 1;
      // A node that shares its GPUs has "-SHARED" after this label.
      spec["nodeSelector"]["nvidia.com/gpu.product"] =
          boost::replace_all_copy(gpu.card.name, " ", "-");
    }
    spec["containers"].push_back(container);
    // A pod is replaced only if its own text changes.
    const json metadata = {{"annotations", {{"cotenant/script", checksum_of(script)}}}};
    add_pod(objects, gpu.id(), {{"metadata", metadata}, {"spec", spec}}, gpu.replicas);
  }
  return manifest_of(objects);
}

/// A pod for each replica. They take turns on their GPU, as processes do.
exported_files hami_files(const deployment& gpus) {
  check_containers(gpus);
  std::vector<json> objects;
  for (const deployed_gpu& gpu : gpus) {
    for (const deployed_replica& each : gpu.replicas) {
      add_pod(objects, each.id, hami_pod(gpu, each), {each});
    }
  }
  return manifest_of(objects);
}

}  // namespace cotenant::launcher
