// Reading /proc and /sys, on trees laid out as Linux lays them out.

#include <deque>
#include <string>

#include "launcher/sensors/device_watch.hpp"
#include "launcher/system/host_machine.hpp"
#include "launcher/system/kfd.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

device_info amd_device_at(const std::string& address, const std::string& runtime = "HIP 6.3") {
  return {.backend = backend_kind::hip, .pci_address = address, .runtime = runtime};
}

struct kfd_tree : workspace {
  kfd_tree() {
    write("sys/class/kfd/kfd/topology/nodes/0/gpu_id", "0\n");
    write("sys/class/kfd/kfd/topology/nodes/0/properties",
          "simd_count 0\nlocation_id 0\ndomain 0\n");
    write("sys/class/kfd/kfd/topology/nodes/1/gpu_id", "999\n");  // its properties are forbidden
    write("sys/class/kfd/kfd/topology/nodes/2/gpu_id", "4242\n");
    describe_gpu(90402, 6);
  }

  void describe_gpu(int version, int dies) const {
    write("sys/class/kfd/kfd/topology/nodes/2/properties",
          "unique_id 18446744073709551615\nnum_xcc " + std::to_string(dies) +
              "\nnum_cp_queues 24\nnum_sdma_engines 2\nnum_sdma_queues_per_engine "
              "8\ngfx_target_version " +
              std::to_string(version) + "\ndomain 0\nlocation_id 512\n");
  }

  /// One queue for each digit, which is its type. Every process numbers its queues from 0.
  void add_queues(const std::string& process, const std::string& types,
                  const std::string& gpu = "4242") const {
    const std::string folder = "sys/class/kfd/kfd/proc/" + process;
    for (std::size_t id = 0; id < types.size(); ++id) {
      write(folder + "/queues/" + std::to_string(id) + "/type", types.substr(id, 1));
      write(folder + "/queues/" + std::to_string(id) + "/gpuid", gpu);
    }
    write(folder + "/stats_4242/evicted_ms", "7\n");
  }

  [[nodiscard]] kfd_record queues(const std::vector<int>& workers) const {
    return launcher::read_kfd_queues(launcher::find_kfd_node(amd_device_at("0000:02:00.0"), path())
                                         .value_or(launcher::kfd_node{}),
                                     workers, path());
  }
};

TEST_CASE_METHOD(kfd_tree, "a partition is matched to its own node or to none") {
  CHECK(launcher::find_kfd_node(amd_device_at("0000:02:00.0", "HIP 6.0"), path()));
  write("sys/class/kfd/kfd/topology/nodes/3/gpu_id", "4343\n");
  write("sys/class/kfd/kfd/topology/nodes/3/properties",
        "gfx_target_version 90402\ndomain 0\nlocation_id 513\narray_count "
        "8\nsimd_arrays_per_engine 2\n");
  const auto second =
      launcher::find_kfd_node(amd_device_at("0000:02:00.1"), path()).value_or(launcher::kfd_node{});
  CHECK(second.gpu_id == 4343);
  CHECK(second.shader_engines == 4);
  CHECK(launcher::find_kfd_node(amd_device_at("0000:02:00.0"), path()));
  CHECK_FALSE(launcher::find_kfd_node(amd_device_at("0000:02:00.0", "HIP 6.0"), path()));
}

TEST_CASE_METHOD(kfd_tree, "all processes' queues on one GPU are counted against its limits") {
  add_queues("100", "000011");
  add_queues("101", "0001");
  add_queues("101/context_1", "0");
  add_queues("200", "00");
  add_queues("300", "0000", "999");
  write("sys/class/kfd/kfd/proc/400/queues/0/size", "4096");  // it is vanishing
  CHECK(json(queues({100, 101})) == json{{"compute_queues", 10},
                                         {"sdma_queues", 3},
                                         {"processes", 3},
                                         {"own_compute_queues", 8},
                                         {"evicted_ms", 14.0},
                                         {"compute_queue_limit", 24},
                                         {"sdma_queue_limit", 16},
                                         {"process_limit", 13},
                                         {"scheduler", "hws"}});
  CHECK_FALSE(launcher::find_kfd_node(amd_device_at("0000:00:00.0"), path()));
}

TEST_CASE_METHOD(kfd_tree, "an AMD card is watched through KFD and sysfs") {
  const std::string card = "sys/bus/pci/devices/0000:02:00.0/";
  add_queues("100", "00");
  write("sys/class/kfd/kfd/proc/100/vram_4242", "4096\n");
  write(card + "hwmon/hwmon3/power1_input", "300000000\n");
  const auto sensor = launcher::open_amd_sensor(amd_device_at("0000:02:00.0"), path());
  const auto listed = sensor->processes().value_or(launcher::device_processes{});
  REQUIRE(listed.size() == 1);
  CHECK(listed.begin()->second == 4096);
  sensor->begin({100});
  for (const char* percent : {"20\n", "60\n"}) {
    write(card + "gpu_busy_percent", percent);
    sensor->sample();
  }
  write("sys/class/kfd/kfd/proc/100/stats_4242/evicted_ms", "12\n");
  device_conditions seen;
  sensor->end(seen);
  const json conditions = seen;
  CHECK(conditions["activity"]["busy"] == 0.4);
  CHECK(conditions["activity"]["watts"] == 300);
  CHECK(conditions["activity"]["sm_active"].is_null());
  CHECK(conditions["kfd"]["evicted_ms"] == 5);

  write(card + "device", "0x740c\n");  // an MI250X, whose power is that of two devices
  sensor->end(seen);
  CHECK(json(seen)["activity"]["watts"].is_null());
}

TEST_CASE("strangers on a device are counted where their numbers are another namespace's") {
  const launcher::device_processes three{{-5, {}}, {-6, {}}, {-7, {}}};
  CHECK(launcher::count_foreign(three, {.count = 2}) == 1);
  CHECK(launcher::count_foreign(three, {.count = 2, .under_mps = true}) == 0);
  CHECK_FALSE(launcher::count_foreign(three, {.count = 4}));
  CHECK_FALSE(launcher::count_foreign(three, {.count = 4, .under_mps = true}));
  CHECK(launcher::count_foreign({{-5, std::nullopt}}, {.count = 4, .under_mps = true}) == 0);
}

TEST_CASE("a container that lists only its own processes does not show that there are no others") {
  const launcher::device_processes own{{getpid(), {}}};
  CHECK(launcher::count_foreign(own, {.count = 1}) == 0);
  CHECK_FALSE(launcher::count_foreign(own, {.count = 1, .are_in_container = true}));
  CHECK_FALSE(launcher::count_foreign({}, {.are_in_container = true}));
  CHECK(launcher::count_foreign({{getpid(), {}}, {-5, {}}},
                                {.count = 1, .are_in_container = true}) == 1);
}

/// It gives these lists in turn.
struct scripted_sensor final : launcher::device_sensor {
  mutable std::deque<launcher::device_processes> lists;

  [[nodiscard]] std::optional<launcher::device_processes> processes() const override {
    launcher::device_processes next = lists.front();
    lists.pop_front();
    return next;
  }
  void begin(const std::vector<int>& /*own_pids*/) override {}
  void sample() override {}
  void end(device_conditions& /*into*/) override {}
};

TEST_CASE("memory and strangers are followed through the window") {
  const int own = getpid();
  auto sensor = std::make_unique<scripted_sensor>();
  sensor->lists = {{},
                   {{own, 300}, {-5, 1}, {-6, 1}, {-7, 1}},  // two are there only for a moment
                   {{own, 900}, {-5, 1}},
                   {{own, 100}}};
  launcher::device_watch watch{std::move(sensor), "cuda:0"};
  for (int survey = 0; survey < 4; ++survey) {
    watch.survey({.workers = {own}});
  }
  CHECK(watch.peak_memory_of(own) == 900);
  CHECK(watch.end().foreign_processes == 1);
}

TEST_CASE_METHOD(kfd_tree, "where PIDs cannot be matched the count is unknown, not 0") {
  CHECK_FALSE(queues({100}).compute_queues);
  add_queues("100", "00");
  CHECK(queues({7}).compute_queues == 2);
  CHECK_FALSE(queues({7}).own_compute_queues);
  std::filesystem::create_directories(path("proc/self/ns"));
  std::filesystem::create_symlink("pid:[4026532555]", path("proc/self/ns/pid"));
  CHECK_FALSE(queues({100}).own_compute_queues);
}

TEST_CASE_METHOD(kfd_tree, "the scheduler and the process limit follow the gfx version") {
  describe_gpu(90402, 1);
  CHECK(queues({}).process_limit == 6);
  describe_gpu(100300, 1);
  CHECK(queues({}).process_limit == 8);
  write("sys/module/amdgpu/parameters/hws_max_conc_proc", "0\n");
  CHECK(queues({}).process_limit == 1);
  describe_gpu(110000, 1);
  CHECK(queues({}).scheduler == "mes");
}

TEST_CASE_METHOD(workspace, "the tightest limit of any enclosing cgroup holds") {
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  CHECK(launcher::available_memory(path()) == 8000 * 1024);
  CHECK_FALSE(launcher::cpu_quota(path()));
  write("proc/self/cgroup", "3:cpu,cpuacct:/old\n0::/job/step\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "4096\n");
  CHECK(launcher::cpu_quota(path()) == 2.5);
  CHECK(launcher::available_memory(path()) == 4096);
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n");
  CHECK(launcher::available_memory(path()) == 3096);
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  CHECK(launcher::cpu_quota(path()) == 0.5);
  write("proc/self/cgroup", "0::/pod.slice:runtime:id\n");
  write("sys/fs/cgroup/pod.slice:runtime:id/memory.max", "512\n");
  CHECK(launcher::available_memory(path()) == 512);
}

TEST_CASE_METHOD(workspace,
                 "a GPU without a driver is still seen, and its vendor's other chips are not") {
  write("sys/bus/pci/devices/a/vendor", "0x10de\n");
  write("sys/bus/pci/devices/a/class", "0x040300\n");
  CHECK_FALSE(launcher::has_gpu_for(backend_kind::cuda, path()));
  write("sys/bus/pci/devices/a/class", "0x030200\n");
  CHECK(launcher::has_gpu_for(backend_kind::cuda, path()));
  CHECK_FALSE(launcher::has_gpu_for(backend_kind::hip, path()));
}

TEST_CASE_METHOD(workspace, "WSL2's GPU is seen") {
  write("dev/dxg", "");
  CHECK_FALSE(launcher::has_gpu_for(backend_kind::cuda, path()));
  write("usr/lib/wsl/lib/libcuda.so.1", "");
  CHECK(launcher::has_gpu_for(backend_kind::cuda, path()));
}

TEST_CASE("only the GPU runtimes' own variables are recorded") {
  CHECK(
      launcher::gpu_variables({{"HOME", "/h"}, {"CUDA_API_TOKEN", "s"}, {"HSA_CU_MASK", "0:1"}}) ==
      environment{{"HSA_CU_MASK", "0:1"}});
}

}  // namespace
}  // namespace cotenant::testing
