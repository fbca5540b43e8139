#include <boost/algorithm/string/replace.hpp>

#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

json first_of_kind(const json& list, const std::string& kind) {
  const auto found = std::ranges::find(
      list["items"], kind, [](const json& each) { return each["kind"].get<std::string>(); });
  REQUIRE(found != list["items"].end());
  return *found;
}

TEST_CASE_METHOD(with_fleet, "an API server accepts the manifests in a strict dry run") {
  place_awkward_fleet("--for kubernetes", "sharing = 'mps'\n");
  REQUIRE(run("export r.jsonl --to kubernetes --dir plugin").status == 0);
  REQUIRE(run("export r.jsonl --to shell --dir shell").status == 0);
  place_awkward_fleet("--for hami");
  REQUIRE(run("export r.jsonl --to hami --dir hami --devices GPU-1234").status == 0);
  static_cast<void>(placed(member("batch", "sgemm", "")));
  REQUIRE(run("export r.jsonl --to kubernetes --dir job").status == 0);
  write("check", R"(set -e
apply() { kubectl apply --dry-run=server --validate=strict -o json -f "$1"; }
for each in plugin hami job; do apply $each/kubernetes.yaml >$each.json; done
sed s/nodeSelector/nodeSelecter/ plugin/kubernetes.yaml | apply - 2>misspelt >/dev/null || true
)");
  const outcome checked =
      shell(shell_line({source_file("tests/needs/kube-apiserver/with-api-server"), "sh", "check"}));
  INFO(checked.errors);
  REQUIRE(checked.status == 0);
  CHECK_THAT(read("misspelt"), contains("nodeSelecter"));
  CHECK(first_of_kind(parse_json(read("job.json")),
                      "Job")["spec"]["template"]["spec"]["restartPolicy"] == "OnFailure");

  const std::string script =
      first_of_kind(parse_json(read("plugin.json")), "ConfigMap")["data"]["run.sh"];
  CHECK(read("shell/run.sh").ends_with(script.substr(script.find("set -u"))));

  const json pod = first_of_kind(parse_json(read("hami.json")), "Deployment")["spec"]["template"];
  const json& container = pod["spec"]["containers"][0];
  std::vector<std::string> words{"./serve", "8000", "key=$(API_KEY)"};
  for (const std::string& each : awkward_words) {
    words.push_back(boost::replace_all_copy(each, "$", "$$"));
  }
  CHECK(container["command"] == json(words));
  CHECK(container["env"][0]["valueFrom"]["secretKeyRef"]["key"] == "API_KEY");
  CHECK(container["resources"]["limits"].contains("nvidia.com/gpumem"));
  CHECK(pod["metadata"]["annotations"]["nvidia.com/use-gpuuuid"] == "GPU-1234");
}

}  // namespace
}  // namespace cotenant::testing
