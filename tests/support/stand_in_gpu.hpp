#pragma once

#include "tests/support/python_program.hpp"

namespace cotenant::testing {

constexpr const char* opening =
    "import ctypes\n"
    "cuda = ctypes.CDLL('libcuda.so.1')\n"
    "def query():\n"
    "    cuda.stand_in_upload(1000, 1); cuda.stand_in_upload(24, 0)\n"
    "    for stream in (7, 8, 9): cuda.stand_in_launch(stream)\n"
    "    cuda.stand_in_launch_graph(8, 5); cuda.stand_in_wait(); cuda.stand_in_wait()\n";

constexpr const char* plain_loop = "cuda.stand_in_open()\nfor _ in cotenant.queries(): query()";

/// A Python program on the stand-ins for the CUDA driver and CUPTI.
struct stand_in_gpu : python_program {
  stand_in_gpu() {
    use_faulty_worker("cuda");
    std::filesystem::create_directory_symlink(COTENANT_BUILD_DIR "/lib", path("bin/lib"));
    variables["LD_LIBRARY_PATH"] = COTENANT_BUILD_DIR "/tests/stand_ins";
    write_gpu_program(plain_loop);
  }

  void write_gpu_program(const std::string& body) const { write_program(opening + body); }

  static std::string on_gpu(const std::string& flags) {
    return "--backend cuda --warmup 0 --wait block --no-probe --quiet --results r.jsonl " +
           std::string{flags.find("--repeats") == std::string::npos ? "--repeats 1 " : ""} +
           std::string{flags.find("--duration") == std::string::npos ? "--duration 150ms " : ""} +
           flags + " -- python3 p.py";
  }
  [[nodiscard]] json point_of(const std::string& flags) const {
    return run_json(on_gpu(flags))["points"][0];
  }
};

}  // namespace cotenant::testing
