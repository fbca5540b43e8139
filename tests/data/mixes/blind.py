"""Six of the programs of programs.jsonl: python3 blind.py NAME, and for a server its PORT too."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

from unseen import run


def speech():
    """Four clips of 30 s through two convolutions and four encoder layers."""
    import torch

    front = torch.nn.Sequential(
        torch.nn.Conv1d(80, 512, 3, padding=1),
        torch.nn.GELU(),
        torch.nn.Conv1d(512, 512, 3, stride=2, padding=1),
    )
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
    for part in (front, encoder):
        part.half().cuda().eval().requires_grad_(False)
    clips = torch.randn(4, 80, 3000).half().pin_memory()
    return lambda: encoder(front(clips.cuda(non_blocking=True)).transpose(1, 2)).mean().item()


def graph():
    """Three rounds of messages along the two million edges of a graph."""
    import torch

    nodes = torch.randn(200_000, 64, device="cuda")
    sources, targets = torch.randint(len(nodes), (2, 2_000_000), device="cuda")
    weights = torch.randn(64, 64, device="cuda") / 30

    def query():
        state = nodes
        for _ in range(3):
            state = (
                torch.zeros_like(state).index_add_(0, targets, state[sources]) @ weights
            ).relu()
        return state.sum().item()

    return query


def prefill():
    """A prompt of 2,048 tokens through three gated layers of a language model."""
    import torch

    def weights(rows, columns):
        return torch.randn(rows, columns, device="cuda", dtype=torch.bfloat16) / 80

    layers = [(weights(4096, 11008), weights(4096, 11008), weights(11008, 4096)) for _ in range(3)]
    prompt = weights(2048, 4096) * 80

    def query():
        state = prompt
        for gate, up, down in layers:
            state = state + (torch.nn.functional.silu(state @ gate) * (state @ up)) @ down
        return state[-1].argmax().item()

    return query


def frames():
    """Four batches of video frames, each uploaded in one stream while another filters the last."""
    import torch

    layers = [torch.nn.Conv2d(3, 32, 3, stride=2), torch.nn.ReLU(), torch.nn.Conv2d(32, 32, 3)]
    model = torch.nn.Sequential(*layers).half().cuda().requires_grad_(False)
    batches = torch.randint(255, (4, 4, 3, 720, 1280), dtype=torch.uint8).pin_memory()
    on_device = batches.cuda()
    uploads = torch.cuda.Stream()

    def query():
        scores = []
        for batch, place in zip(batches, on_device, strict=True):
            with torch.cuda.stream(uploads):
                place.copy_(batch, non_blocking=True)
            torch.cuda.current_stream().wait_stream(uploads)
            scores.append(model(place.half()).amax())
        return torch.stack(scores).cpu()

    return query


def options():
    """The price of an option from half a million random paths of 64 steps, in CuPy."""
    import cupy

    def query():
        steps = cupy.random.standard_normal((64, 1 << 19), dtype="f")
        prices = cupy.exp(cupy.cumsum(steps * 0.02, axis=0))
        return float(cupy.maximum(prices.mean(axis=0) - 1, 0).mean())

    return query


def tagger():
    """A server: VGG-16 over 32 images."""
    import torch
    import torchvision

    with torch.device("cuda"):
        model = torchvision.models.vgg16().half().eval().requires_grad_(False)
        images = torch.randn(32, 3, 224, 224).half()
    return lambda: model(images).argmax().item()


if __name__ == "__main__":
    run(speech, graph, prefill, frames, options, tagger)
