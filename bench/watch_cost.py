"""What `launcher watch` costs a model of examples/models.py, in turns within one process.

Usage: watch_cost.py LAUNCHER OBSERVER MODEL [PAIRS_OF_TURNS]
"""

from __future__ import annotations

import math
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

# A turn with --sample is as long as its default period, so it holds one burst.
SAMPLED_TURN_S = 10.0
SHORT_TURN_S = 0.5

Query = Callable[[], None]


def load_query(observer: str, model: str) -> Query:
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


def latencies(query: Query, seconds: float) -> list[float]:
    times = [time.perf_counter()]
    while times[-1] < times[0] + seconds:
        query()
        times.append(time.perf_counter())
    return [later - earlier for earlier, later in zip(times, times[1:])]


@contextmanager
def running(watch: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    watcher = subprocess.Popen(watch)
    try:
        yield watcher
    finally:
        watcher.send_signal(signal.SIGCONT)
        watcher.terminate()
        if watcher.wait(30) != 0:
            sys.exit("the watcher failed")


def compare(label: str, turns: list[list[float]], controls: list[list[float]]) -> None:
    def p99(values: list[float]) -> float:
        return statistics.quantiles(values, n=100)[-1]

    def text(ratios: list[float]) -> str:
        logs = [math.log(each) for each in ratios]
        error = statistics.stdev(logs) / math.sqrt(len(logs))
        return f"x {math.exp(statistics.mean(logs)):.3f} (standard error {error:.3f})"

    pairs = list(zip(turns, controls))
    speeds = [statistics.mean(control) / statistics.mean(turn) for turn, control in pairs]
    tails = [p99(turn) / p99(control) for turn, control in pairs]
    print(f"{label:16} QPS {text(speeds)}   p99 {text(tails)}", flush=True)


def main() -> None:
    launcher, observer, model, *rest = sys.argv[1:]
    query = load_query(observer, model)
    watch = [launcher, "watch", "--quiet"]

    # The watcher is suspended for the other turns. Its clock runs on, so it looks twice as often in
    # its own turns as it normally would.
    watched: list[list[float]] = []
    unwatched: list[list[float]] = []
    with running(watch) as watcher:
        latencies(query, 3)
        turns = [(signal.SIGCONT, watched), (signal.SIGSTOP, unwatched)]
        for _ in range(int(rest[0]) if rest else 100):
            random.shuffle(turns)
            for order, into in turns:
                watcher.send_signal(order)
                into.append(latencies(query, SHORT_TURN_S))
    compare("watch", watched, unwatched)

    # Sampling cannot be undone, so its controls all come before it.
    before = [latencies(query, SAMPLED_TURN_S) for _ in range(2)]
    with running([*watch, "--sample"]):
        latencies(query, 3)
        compare("watch --sample", [latencies(query, SAMPLED_TURN_S) for _ in before], before)
    compare("afterwards", [latencies(query, SAMPLED_TURN_S / 4) for _ in before], before)


if __name__ == "__main__":
    main()
