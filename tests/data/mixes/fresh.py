"""Five of the programs of programs.jsonl: python3 fresh.py NAME."""

# Each program loads only its own library, which takes seconds.
# ruff: noqa: PLC0415

import sys

import cotenant


def torch_query(step):
    import torch

    torch.set_grad_enabled(False)

    def query():
        step()
        torch.cuda.synchronize()

    return query


def lstm():
    """Three recurrent layers over 48 steps, through cuDNN."""
    import torch

    model = torch.nn.LSTM(1024, 1024, 3, device="cuda").eval()
    steps = torch.randn(48, 128, 1024, device="cuda")
    return torch_query(lambda: model(steps))


def recommender():
    """Indices are uploaded, gather from 4 GB of embeddings, and the scores come back."""
    import torch

    tables = [torch.nn.EmbeddingBag(1 << 20, 128, device="cuda") for _ in range(8)]
    layers = [torch.nn.Linear(1024, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1)]
    head = torch.nn.Sequential(*layers).cuda()
    indices = torch.randint(1 << 20, (8, 8192, 32)).pin_memory()

    def step():
        wanted = indices.cuda(non_blocking=True)
        return head(torch.cat([table(own) for table, own in zip(tables, wanted)], 1)).cpu()

    return torch_query(step)


def vit():
    """A vision transformer on 16 images."""
    import torch
    import torchvision

    with torch.device("cuda"):
        model = torchvision.models.vit_b_16().half().eval()
        images = torch.randn(16, 3, 224, 224).half()
    return torch_query(lambda: model(images))


def fft():
    """A filter on an image of 4096 by 4096 pixels, and the sorting of a row of maxima, in CuPy."""
    import cupy

    image = cupy.ones((4096, 4096), dtype=cupy.complex64)

    def query():
        for _ in range(2):
            filtered = cupy.fft.ifft2(cupy.fft.fft2(image) * image)
        cupy.sort(cupy.abs(filtered).max(axis=0)).get()

    return query


def nbody():
    """Four steps of 131,072 bodies, in Numba."""
    import numpy

    numpy.row_stack = numpy.vstack  # numba-cuda asks for it, and NumPy 2.5 has dropped it
    from numba import cuda, float32

    @cuda.jit(fastmath=True)
    def pull(places, forces):
        own = cuda.grid(1)
        total = float32(0)
        for other in range(0, len(places), 16):
            distance = places[other] - places[own]
            total += distance / (distance * distance + float32(1))
        forces[own] = total

    @cuda.jit
    def move(places, forces):
        own = cuda.grid(1)
        places[own] += float32(1e-9) * forces[own]

    places = cuda.to_device(numpy.linspace(0, 1, 1 << 17, dtype="f"))
    forces = cuda.device_array_like(places)

    def query():
        for _ in range(4):
            pull[512, 256](places, forces)
            move[512, 256](places, forces)
        cuda.synchronize()

    return query


if __name__ == "__main__":
    query = {each.__name__: each for each in (lstm, recommender, vit, fft, nbody)}[sys.argv[1]]()
    for _ in range(3):
        query()
    for _ in cotenant.queries():
        query()
