"""What `launcher watch` costs a model of examples/models.py, in turns within one process.

Usage: watch_cost.py LAUNCHER OBSERVER MODEL [ROUNDS]
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

# A turn with --sample is as long as its default period, so it holds one burst.
SAMPLED_TURN_S = 10.0
PLAIN_TURN_S = 2.0


def load_query(observer: str, model: str) -> Callable[[], None]:
    os.environ["CUDA_INJECTION64_PATH"] = observer
    sys.path += [str(Path(__file__).parents[1] / "examples"), str(Path(observer).parent / "python")]
    import models  # noqa: PLC0415 - CUDA has to start after the variable is set
    import torch  # noqa: PLC0415

    torch.set_grad_enabled(False)
    step = models.MODELS[model]()

    def query() -> None:
        step()
        torch.cuda.synchronize()

    return query


def latencies(query: Callable[[], None], seconds: float, watcher: list[str]) -> list[float]:
    """Run queries in a closed loop, beside the watcher if there is one."""
    process = subprocess.Popen(watcher) if watcher else None
    times = [time.perf_counter()]
    while times[-1] < times[0] + seconds:
        query()
        times.append(time.perf_counter())
    if process:
        process.terminate()
        if process.wait(30) != 0:
            sys.exit("the watcher failed")
    return [later - earlier for earlier, later in zip(times, times[1:])]


def compare(label: str, turns: list[list[float]], controls: list[list[float]]) -> None:
    def p99(values: list[float]) -> float:
        return statistics.quantiles(values, n=100)[-1]

    def text(ratios: list[float]) -> str:
        return f"{statistics.median(ratios):.3f} [{min(ratios):.3f}, {max(ratios):.3f}]"

    pairs = list(zip(turns, controls))
    speeds = [statistics.mean(control) / statistics.mean(turn) for turn, control in pairs]
    tails = [p99(turn) / p99(control) for turn, control in pairs]
    print(f"{label:24} QPS x {text(speeds)}   p99 x {text(tails)}", flush=True)


def main() -> None:
    launcher, observer, model, *rest = sys.argv[1:]
    rounds = int(rest[0]) if rest else 5
    query = load_query(observer, model)
    watch = [launcher, "watch", "--quiet"]
    latencies(query, PLAIN_TURN_S, [])

    before, watched, sampled, after = [], [], [], []
    for _ in range(2 * rounds):
        before.append(latencies(query, PLAIN_TURN_S, []))
        watched.append(latencies(query, PLAIN_TURN_S, watch))
    for _ in range(rounds):
        sampled.append(latencies(query, SAMPLED_TURN_S, [*watch, "--sample"]))
        after.append(latencies(query, PLAIN_TURN_S, []))
    print(f"{model}: the median and the range of the turns, against unwatched ones")
    compare("watch", watched, before)
    compare("watch --sample", sampled, before[-rounds:])
    compare("after sampling", after, before[-rounds:])


if __name__ == "__main__":
    main()
