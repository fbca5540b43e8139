"""A server that knows nothing of cotenant, and enlarges an image: python3 upscaler.py PORT."""

import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch

layers = [torch.nn.Conv2d(3, 64, 3, padding=1)]
for _ in range(12):
    layers += [torch.nn.Conv2d(64, 64, 3, padding=1), torch.nn.ReLU()]
layers += [torch.nn.Conv2d(64, 12, 3, padding=1), torch.nn.PixelShuffle(2)]
model = torch.nn.Sequential(*layers).half().cuda().requires_grad_(False)
image = torch.rand(1, 3, 540, 960).half().pin_memory()
gpu_thread = ThreadPoolExecutor(max_workers=1)


def enlarge():
    return model(image.cuda(non_blocking=True)).mean().item()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = str(gpu_thread.submit(enlarge).result()).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 1024
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
