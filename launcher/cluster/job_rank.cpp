#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>

#include "launcher/cluster/cluster.hpp"
#include "model/settings/codecs.hpp"

namespace cotenant::launcher {
namespace {

struct job_place {
  int rank = 0;
  int count = 1;
  int local_rank = 0;
};

std::optional<int> number_in(const environment& variables, const std::string& name) {
  const auto found = variables.find(name);
  if (found == variables.end()) {
    return std::nullopt;
  }
  return codec::parse_as("part: " + name, codec::integer{0, 100'000'000}, found->second);
}

std::optional<job_place> place_among_ranks(const environment& variables) {
  // MPI's variables come first, because under Slurm mpirun's ranks inherit those of the step that
  // ran it. SLURM_NTASKS is not used: a batch script has it too, but runs only once.
  constexpr std::array<std::array<const char*, 3>, 3> engines{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
       {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}}};
  for (const auto& [rank_name, count_name, local_name] : engines) {
    const auto rank = number_in(variables, rank_name);
    const auto count = number_in(variables, count_name);
    if (!rank || !count) {
      continue;
    }
    require(*rank < *count,
            fmt::format("part: {} is {}, but {} is {}", rank_name, *rank, count_name, *count));
    const auto local = number_in(variables, local_name);
    return job_place{*rank, *count,
                     local ? *local : number_in(variables, "SLURM_LOCALID").value_or(0)};
  }
  return std::nullopt;
}

std::optional<job_place> place_in_array(const environment& variables) {
  const auto id = number_in(variables, "SLURM_ARRAY_TASK_ID");
  if (!id) {
    return std::nullopt;
  }
  const int first = number_in(variables, "SLURM_ARRAY_TASK_MIN").value_or(0);
  const int count = number_in(variables, "SLURM_ARRAY_TASK_COUNT").value_or(0);
  const auto highest = number_in(variables, "SLURM_ARRAY_TASK_MAX");
  // Slurm reports a step for a range such as 1-5:2, but not for a list such as 1,3,5.
  const int step =
      std::max(highest && count > 1 ? (*highest - first) / (count - 1)
                                    : number_in(variables, "SLURM_ARRAY_TASK_STEP").value_or(1),
               1);
  const std::int64_t last = first + (std::int64_t{count - 1} * step);
  if (*id < first || *id > last || (*id - first) % step != 0 || (highest && *highest != last)) {
    throw input_error(
        "part: the job array's indices are not evenly spaced, so they do not number its tasks; use "
        "a range such as --array=1-8, or --part $SLURM_ARRAY_TASK_ID/8");
  }
  return job_place{.rank = (*id - first) / step, .count = count};
}

part_request part_of_job(const environment& variables, bool whole_study) {
  const auto ranks = place_among_ranks(without_stale_ranks(variables));
  const auto array = place_in_array(variables);
  require(
      ranks || array,
      "part: this is no rank of mpirun or srun, and no task of a job array; start it with one of "
      "them, or name the part, as in --part 2/8");
  const job_place inner = ranks.value_or(job_place{});
  const job_place outer = array.value_or(job_place{});
  require(std::int64_t{outer.count} * inner.count <= most_parts,
          fmt::format("part: the job has too many ranks; allowed: up to {}", most_parts));
  return {.part = {.number = (outer.rank * inner.count) + inner.rank + 1,
                   .count = outer.count * inner.count,
                   .whole_study = whole_study},
          .from_job = true,
          .local_rank = inner.local_rank};
}

struct fraction {
  static study_part parse(std::string_view text) {
    const auto numbers = split(text, '/');
    require(numbers.size() == 2, "is not a part");
    const int count = codec::integer{1, most_parts}.parse(numbers[1]);
    return {.number = codec::integer{1, count}.parse(numbers[0]), .count = count};
  }
  static std::string allowed() { return "auto, each, or one of several counted from 1, as in 2/8"; }
};

}  // namespace

part_request read_part(const std::string& text, const environment& variables) {
  const std::string word = canonical_name(text);
  if (word == "auto" || word == "each") {
    return part_of_job(variables, word == "each");
  }
  return {.part = codec::parse_as("part", fraction{}, text)};
}

bool keep_to_own_gpu(const std::vector<device_info>& visible, int local_rank) {
  if (visible.size() > 1) {
    const auto [name, value] = visibility_of(
        visible[static_cast<std::size_t>(local_rank) % visible.size()], inherited_environment());
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
  }
  return visible.size() > 1;
}

}  // namespace cotenant::launcher
