"""Six of the programs of programs.jsonl: python3 unseen.py NAME, and for a server its PORT too."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def volume():
    """Convolutions in three dimensions over a scan of 96 voxels a side."""
    import torch

    layers = [torch.nn.Conv3d(1, 32, 3, padding=1)]
    for _ in range(5):
        layers += [
            torch.nn.GroupNorm(8, 32),
            torch.nn.SiLU(),
            torch.nn.Conv3d(32, 32, 3, padding=1),
        ]
    model = torch.nn.Sequential(*layers).half().cuda().requires_grad_(False)
    scan = torch.rand(1, 1, 96, 96, 96).half().cuda()
    return lambda: model(scan).amax().item()


def neighbours():
    """The ten nearest of a million vectors, for each of 64 that are uploaded."""
    import torch

    known = torch.randn(1 << 20, 256, device="cuda", dtype=torch.half)
    asked = torch.randn(64, 256).half().pin_memory()
    return lambda: (asked.cuda(non_blocking=True) @ known.T).topk(10).indices.cpu()  # noqa: PLW0108


def towers():
    """Two networks in streams of their own, whose results are then multiplied."""
    import torch

    def tower(width):
        layers = [torch.nn.Linear(width, width) for _ in range(8)] + [torch.nn.Linear(width, 256)]
        model = torch.nn.Sequential(*layers).half().cuda().requires_grad_(False)
        return model, torch.randn(8192, width).half().cuda(), torch.cuda.Stream()

    both = [tower(2048), tower(1024)]

    def query():
        ends = []
        for model, rows, stream in both:
            with torch.cuda.stream(stream):
                ends.append(model(rows))
        for _, _, stream in both:
            torch.cuda.current_stream().wait_stream(stream)
        return (ends[0] @ ends[1].T).amax().item()

    return query


def solver():
    """Twelve steps of Jacobi's method on a grid of 4096 by 4096, in CuPy."""
    import cupy

    grid = cupy.ones((4096, 4096), dtype="f")

    def query():
        for _ in range(12):
            grid[1:-1, 1:-1] = (grid[2:, 1:-1] + grid[:-2, 1:-1] + grid[1:-1, 2:]) / 3
        return float(grid[7, 7])

    return query


def embedder():
    """A server: six encoder layers over 24 texts of 256 tokens."""
    import torch

    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True, device="cuda")
    model = torch.nn.TransformerEncoder(layer, 6, enable_nested_tensor=False)
    model = model.half().eval().requires_grad_(False)
    texts = torch.randn(24, 256, 1024).half().cuda()
    return lambda: model(texts).mean().item()


def spectrum():
    """A server: the spectra of 512 signals that are uploaded, in CuPy."""
    import cupy
    import cupyx

    signals = cupyx.zeros_pinned((512, 16384), dtype="f")
    on_device = cupy.empty(signals.shape, dtype="f")

    def query():
        on_device.set(signals)
        return float(cupy.sort(cupy.abs(cupy.fft.rfft(on_device)), axis=1)[0, -1])

    return query


def serve(query, port):
    gpu_thread = ThreadPoolExecutor(max_workers=1)
    gpu_thread.submit(query).result()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            body = str(gpu_thread.submit(query).result()).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 1024
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


def run(*programs):
    """Runs the program that the command line names."""
    query = {each.__name__: each for each in programs}[sys.argv[1]]()
    for _ in range(3):
        query()
    if sys.argv[2:]:
        serve(query, int(sys.argv[2]))
    import cotenant

    for _ in cotenant.queries():
        query()


if __name__ == "__main__":
    run(volume, neighbours, towers, solver, embedder, spectrum)
