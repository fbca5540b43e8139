"""Three models behind HTTP, which know nothing of cotenant: python3 servers.py MODEL PORT

On a machine without NVIDIA's driver each is a few milliseconds of hashing, and needs no PyTorch.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HASH_ROUNDS = {"search": 4_000, "photos": 8_000, "ranking": 2_000}


def on_gpu(name: str) -> Callable[[], object]:
    import torch  # noqa: PLC0415

    nn = torch.nn
    if name == "search":
        layers = [nn.TransformerEncoderLayer(768, 12, batch_first=True) for _ in range(6)]
        shape = [4, 128, 768]
    elif name == "photos":
        layers = [nn.Conv2d(64, 64, 3, padding=1) for _ in range(12)]
        shape = [4, 64, 224, 224]
    else:
        layers = [nn.Linear(2048, 2048) for _ in range(6)]
        shape = [512, 2048]
    network = nn.Sequential(*layers).cuda().eval().requires_grad_(False)
    batch = torch.randn(shape, device="cuda")
    return lambda: network(batch).mean().item()


def on_host(name: str) -> Callable[[], object]:
    return lambda: hashlib.pbkdf2_hmac("sha256", b"query", b"salt", HASH_ROUNDS[name]).hex()


def serve(query: Callable[[], object], port: int) -> None:
    model_thread = ThreadPoolExecutor(max_workers=1)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            answer = f"{model_thread.submit(query).result()}\n".encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 1024
    with contextlib.suppress(KeyboardInterrupt):
        ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("model", choices=HASH_ROUNDS)
    parser.add_argument("port", type=int)
    options = parser.parse_args()
    serve((on_gpu if shutil.which("nvidia-smi") else on_host)(options.model), options.port)
