"""A small PyTorch model as a worker.

launcher --procs 1,2,4 --sharing processes,mps -- python3 examples/serve_torch.py
launcher --param batch=1,8,32 -- python3 examples/serve_torch.py --batch {batch}
"""

import argparse
import time
from collections.abc import Callable

import cotenant
import torch


def make_query(batch_size: int, device: str) -> Callable[[], None]:
    layer = torch.nn.TransformerEncoderLayer(d_model=1024, nhead=16, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, num_layers=4).to(device).eval()
    batch = torch.randn(batch_size, 128, 1024, device=device)

    def query() -> None:
        model(batch)
        if device == "cuda":
            torch.cuda.synchronize()  # a query ends when its answer is ready, not when it is issued

    return query


def plain_qps(query: Callable[[], None], seconds: float) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        query()
        count += 1
    return count / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--plain", action="store_true", help="time it without cotenant, to compare")
    arguments = parser.parse_args()
    device = "cpu" if cotenant.setting("backend") == "host" else "cuda"
    query = make_query(arguments.batch, device)
    with torch.inference_mode():
        if arguments.plain:
            plain_qps(query, 2)
            print(f"{plain_qps(query, 3):.1f} QPS")
            return
        for _ in cotenant.queries():
            query()


if __name__ == "__main__":
    main()
