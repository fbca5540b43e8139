"""Six of the programs of programs.jsonl: python3 holdout.py NAME, and for a server its PORT too."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

from unseen import run


def vision_model(name, batch, side=224):
    import torch
    import torchvision

    with torch.device("cuda"):
        model = torchvision.models.get_model(name).half().eval().requires_grad_(False)
        return model, torch.randn(batch, 3, side, side).half()


def classifier():
    """ConvNeXt-T over 32 images."""
    model, images = vision_model("convnext_tiny", 32)
    return lambda: model(images).argmax(1).cpu()


def generator():
    """One token for each of 32 texts of 2,048 tokens, through eight layers with a cache."""
    import torch

    def values(*shape):
        return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) / 64

    cache = (32, 32, 2048, 128)
    layers = [
        (values(*cache), values(*cache), values(4096, 16384), values(16384, 4096)) for _ in range(8)
    ]
    tokens = values(32, 4096)

    def query():
        state = tokens
        for keys, kept, up, down in layers:
            asked = state.view(32, 32, 1, 128)
            heard = torch.nn.functional.scaled_dot_product_attention(asked, keys, kept)
            state = state + torch.nn.functional.gelu(heard.reshape(32, 4096) @ up) @ down
        return state.argmax(1).cpu()

    return query


def finetune():
    """A step of AdamW on six wide layers, with 8,192 rows."""
    import torch

    layers = []
    for _ in range(6):
        layers += [torch.nn.Linear(4096, 4096), torch.nn.LayerNorm(4096), torch.nn.GELU()]
    model = torch.nn.Sequential(*layers).cuda().bfloat16()
    rows = torch.randn(8192, 4096, device="cuda").bfloat16()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-6)

    def query():
        optimiser.zero_grad()
        loss = model(rows).square().mean()
        loss.backward()
        optimiser.step()
        return loss.item()

    return query


def ensemble():
    """AlexNet and VGG-11 over 48 images each, in streams of their own."""
    import torch

    members = [(*vision_model(name, 48), torch.cuda.Stream()) for name in ("vgg11", "alexnet")]

    def query():
        votes = []
        for model, images, stream in members:
            with torch.cuda.stream(stream):
                votes.append(model(images))
        for _, _, stream in members:
            torch.cuda.current_stream().wait_stream(stream)
        return sum(votes).argmax(1).cpu()

    return query


def kmeans():
    """A step of k-means with half a million points and 256 centres, in CuPy."""
    import cupy

    points = cupy.random.standard_normal((1 << 19, 64), dtype="f")
    centres = points[:256].copy()

    def query():
        nearest = ((centres * centres).sum(axis=1) - 2 * (points @ centres.T)).argmin(axis=1)
        sums = cupy.zeros_like(centres)
        cupy.add.at(sums, nearest, points)
        return float(sums.sum())

    return query


def moderator():
    """A server: ResNet-34 over 64 images of 320 pixels a side."""
    model, images = vision_model("resnet34", 64, 320)
    return lambda: model(images).argmax().item()


if __name__ == "__main__":
    run(classifier, generator, finetune, ensemble, kmeans, moderator)
