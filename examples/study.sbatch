#!/usr/bin/env bash
# A study divided over a job's tasks, and one report of them all:
#
#     sbatch --ntasks 4 --gpus-per-task 1 study.sbatch default-vs-custom
#
# Further arguments go to `launcher study`. With PART=each in the environment, every task runs all
# of it. Workers spin, so give each task a CPU for each of its workers.
#SBATCH --job-name cotenant
#SBATCH --ntasks 2
#SBATCH --cpus-per-task 8
#SBATCH --time 30
set -euo pipefail

folder=cotenant-$SLURM_JOB_ID
mkdir -p "$folder"

# From Slurm 22.05 to 23.02, srun does not inherit the job's CPUs per task. With --resume, a job that
# is requeued on the same devices runs only what is missing.
status=0
srun --cpus-per-task "$SLURM_CPUS_PER_TASK" --output "$folder/task-%t.txt" \
  launcher study "$@" --part "${PART:-auto}" --results "$folder/results.jsonl" --resume || status=$?

launcher report "$folder"/results.part-*.jsonl
exit "$status"
