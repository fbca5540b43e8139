"""Programs for a blind test: python3 sealed.py NAME, and for a server its PORT too."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

import os

from unseen import run


def vocoder():
    """Three stages of upsampling and dilated convolutions, over 16 clips of 256 frames."""
    import torch
    from torch import nn

    layers = []
    for wide in (512, 256, 128):
        layers.append(nn.ConvTranspose1d(wide, wide // 2, 8, 4, 2))
        for step in (1, 3, 5):
            layers += [nn.LeakyReLU(), nn.Conv1d(wide // 2, wide // 2, 7, 1, 3 * step, step)]
    model = nn.Sequential(*layers).cuda().half().requires_grad_(False)
    frames = torch.randn(16, 512, 256, device="cuda").half()
    return lambda: model(frames).tanh().amax().item()


def contrast():
    """A step of contrastive training, with 8,192 pairs of vectors."""
    import torch
    from torch import nn

    with torch.device("cuda"):
        layers = [nn.Linear(2048, 4096), nn.LayerNorm(4096), nn.GELU(), nn.Linear(4096, 512)]
        model = nn.Sequential(*layers).bfloat16()
        pairs, labels = torch.randn(2, 8192, 2048).bfloat16(), torch.arange(8192)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-6, fused=True)

    def query():
        optimiser.zero_grad()
        left, right = nn.functional.normalize(model(pairs), dim=2)
        loss = nn.functional.cross_entropy((left @ right.T).float(), labels)
        loss.backward()
        optimiser.step()
        return loss.item()

    return query


def stereo():
    """Depth from eight pairs of images. Each side has a stream."""
    import torch
    from torch import nn

    layers = [nn.Conv2d(8, 64, 5, 2, 2)]
    for _ in range(4):
        layers += [nn.ReLU(), nn.Conv2d(64, 64, 3, 1, 1)]
    model = nn.Sequential(*layers).cuda().half().requires_grad_(False)
    images = torch.randn(2, 8, 8, 384, 768, device="cuda").half()
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]

    def query():
        sides = []
        for side, stream in zip(images, streams, strict=True):
            with torch.cuda.stream(stream):
                sides.append(model(side))
        for stream in streams:
            torch.cuda.current_stream().wait_stream(stream)
        costs = [(sides[0] * sides[1].roll(shift, 3)).sum(1) for shift in range(6)]
        return torch.stack(costs).argmax(0).sum().item()

    return query


def particles():
    """Sorts eight million particles into cells and moves them, in CuPy. It polls for the end."""
    import cupy

    places = cupy.random.random((3, 1 << 23), dtype="f")

    def query():
        x, y, z = (places * 127).astype("i")
        order = cupy.argsort((x << 14) | (y << 7) | z)
        moved = places.take(order, axis=1)
        for _ in range(4):
            moved = cupy.abs(cupy.sin(moved + 0.01))
        while not cupy.cuda.get_current_stream().done:
            pass
        return float(moved[0, 0])

    return query


def policy():
    """The gradient of a policy of six layers over 32,768 states, in JAX."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"
    import jax
    import numpy as np

    def values(*shape):
        return jax.device_put((np.random.default_rng(0).random(shape, "f") - 0.5) / 16)

    def loss(weights, states):
        for layer in weights:
            states = jax.numpy.tanh(states @ layer)
        return jax.nn.log_softmax(states).mean()

    @jax.jit
    def step(weights, states):
        return sum((each * each).sum() for each in jax.grad(loss)(weights, states))

    weights, states = [values(1024, 1024) for _ in range(6)], values(32768, 1024)
    return lambda: float(step(weights, states))


def clips():
    """A server: four encoder layers over the patches of four video clips that are uploaded."""
    import torch
    from torch import nn

    video = torch.zeros(4, 1568, 1536, dtype=torch.uint8).pin_memory()
    with torch.device("cuda"):
        layer = nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True, norm_first=True)
        encoder = nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
        model = nn.Sequential(nn.Linear(1536, 1024), encoder).half().eval().requires_grad_(False)
    return lambda: model(video.cuda(non_blocking=True).half() / 255).mean().item()


if __name__ == "__main__":
    run(vocoder, contrast, stereo, particles, policy, clips)
