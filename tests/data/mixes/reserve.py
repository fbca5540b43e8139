"""Six of the programs of programs.jsonl: python3 reserve.py NAME, and for a server its PORT too."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

import os

from unseen import run


def segmenter():
    """A fully convolutional network on ResNet-50, over four images of 640 pixels a side."""
    import torch
    from torchvision.models.segmentation import fcn_resnet50

    with torch.device("cuda"):
        model = fcn_resnet50(weights_backbone=None).half().eval().requires_grad_(False)
        images = torch.randn(4, 3, 640, 640).half()
    return lambda: model(images)["out"].argmax(1).sum().item()


def autoencoder():
    """A step of training, with three strided convolutions down and three up."""
    import torch
    from torch import nn

    widths = [(8, 64), (64, 128), (128, 256)]
    layers = []
    for narrow, wide in widths:
        layers += [nn.Conv2d(narrow, wide, 4, 2, 1), nn.GroupNorm(8, wide), nn.SiLU()]
    for narrow, wide in reversed(widths):
        layers += [nn.ConvTranspose2d(wide, narrow, 4, 2, 1), nn.SiLU()]
    model = nn.Sequential(*layers).cuda().bfloat16()
    images = torch.randn(48, 8, 256, 256, device="cuda").bfloat16()
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-6, momentum=0.9)

    def query():
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(model(images), images)
        loss.backward()
        optimiser.step()
        return loss.item()

    return query


def experts():
    """Two layers of four experts, with 3,072 tokens each. Every expert has a stream."""
    import torch

    def values(*shape):
        return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) / 48

    members = [(values(2048, 8192), values(8192, 2048), torch.cuda.Stream()) for _ in range(4)]
    tokens = values(4, 3072, 2048)

    def query():
        state = tokens
        for _ in range(2):
            parts = []
            for own, (up, down, stream) in zip(state, members, strict=True):
                stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(stream):
                    parts.append(torch.nn.functional.silu(own @ up) @ down)
            for _, _, stream in members:
                torch.cuda.current_stream().wait_stream(stream)
            state = torch.nn.functional.layer_norm(state + torch.stack(parts), [2048])
        return state.sum().item()

    return query


def pagerank():
    """Ten rounds of PageRank over two million pages with 16 links each, in CuPy."""
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    pages, links = 1 << 21, 16
    targets = cupy.random.randint(0, pages, pages * links, dtype="i")
    starts = cupy.arange(pages + 1, dtype="i") * links
    web = csr_matrix((cupy.full(pages * links, 1 / links, "f"), targets, starts), (pages, pages))

    def query():
        ranks = cupy.ones(pages, "f")
        for _ in range(10):
            ranks = 0.15 + 0.85 * (web @ ranks)
        return float(ranks.max())

    return query


def mixer():
    """Eight layers of an MLP-Mixer over 128 images, in JAX."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
    import jax

    def values(*shape):
        return jax.random.normal(jax.random.key(0), shape, "bfloat16") / 32

    def mixed(state, up, down):
        return state + jax.nn.gelu(jax.nn.standardize(state) @ up) @ down

    @jax.jit
    def forward(state, across, within):
        for _ in range(8):
            state = mixed(mixed(state.swapaxes(1, 2), *across).swapaxes(1, 2), *within)
        return state.sum()

    weights = (values(256, 512), values(512, 256)), (values(512, 2048), values(2048, 512))
    patches = values(128, 256, 512)
    return lambda: float(forward(patches, *weights))


def reranker():
    """A server: four decoder layers score 32 passages of 384 tokens against a question of 64."""
    import torch

    with torch.device("cuda"):
        layer = torch.nn.TransformerDecoderLayer(1024, 16, 4096, batch_first=True)
        model = torch.nn.TransformerDecoder(layer, 4).half().eval().requires_grad_(False)
        passages, question = torch.randn(32, 384, 1024).half(), torch.randn(32, 64, 1024).half()
    return lambda: model(passages, question)[:, 0, 0].argmax().item()


if __name__ == "__main__":
    run(segmenter, autoencoder, experts, pagerank, mixer, reranker)
