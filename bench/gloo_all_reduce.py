"""All-reduces a vector on the GPU with PyTorch's Gloo, and prints how many it does in a second.

Usage: gloo_all_reduce.py RANKS ELEMENTS
"""

import sys
import tempfile
import time

import torch
import torch.distributed as dist

REDUCTIONS = 20


def run_rank(rank: int, ranks: int, elements: int, folder: str) -> None:
    dist.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=ranks)
    vector = torch.ones(elements, device="cuda")
    for _ in ("warm-up", "measurement"):
        began = time.perf_counter()
        for _ in range(REDUCTIONS):
            dist.all_reduce(vector)
            torch.cuda.synchronize()
    if rank == 0:
        print(f"{REDUCTIONS / (time.perf_counter() - began):.6f} a second")
    dist.destroy_process_group()


def main() -> None:
    ranks, elements = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(run_rank, (ranks, elements, folder), nprocs=ranks)


if __name__ == "__main__":
    main()
