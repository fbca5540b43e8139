"""A server that knows nothing of cotenant. It streams tokens from a small model of random weights.

launcher --workload server --url 'http://127.0.0.1:{port}/v1/completions' --api openai \
    --rate 20 -- python3 serve.py {port}
"""

from __future__ import annotations

import contextlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch

WIDTH = 1024
VOCABULARY = 4096


class Model:
    """Takes one step at a time, so requests that are out together take turns token by token."""

    def __init__(self) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        layers = [torch.nn.Embedding(VOCABULARY, WIDTH)]
        for _ in range(4):
            layers += [torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU()]
        self.network = torch.nn.Sequential(*layers, torch.nn.Linear(WIDTH, VOCABULARY))
        self.network.to(self.device).requires_grad_(False)
        self.thread = ThreadPoolExecutor(max_workers=1)

    def next_token(self, token: int) -> int:
        def step() -> int:
            return int(self.network(torch.full((1,), token, device=self.device)).argmax())

        return self.thread.submit(step).result()


MODEL = Model()


class Completions(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_chunk(self, text: str) -> None:
        self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())

    def send_event(self, event: dict[str, object]) -> None:
        self.send_chunk(f"data: {json.dumps(event)}\n\n")

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["prompt"]
        tokens = list(prompt.encode()) if isinstance(prompt, str) else prompt
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        token = tokens[-1] % VOCABULARY
        for _ in range(request["max_tokens"]):
            token = MODEL.next_token(token)
            self.send_event({"choices": [{"text": f" {token}"}]})
        usage = {"prompt_tokens": len(tokens), "completion_tokens": request["max_tokens"]}
        self.send_event({"choices": [], "usage": usage})
        self.send_chunk("data: [DONE]\n\n")
        self.send_chunk("")


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 1024
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Completions)
    with contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
