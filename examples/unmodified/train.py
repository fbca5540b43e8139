"""A training loop that knows nothing of cotenant. It runs until it is interrupted.

launcher --workload background --score '([0-9.]+) samples/s' -- python3 train.py
"""

import contextlib
import time

import torch

BATCH = 32
STEPS_A_LINE = 5


def main() -> None:
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high")
    layer = torch.nn.TransformerEncoderLayer(d_model=1024, nhead=16, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, num_layers=4)
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(BATCH, 256, 1024)
    while True:
        began = time.perf_counter()
        for _ in range(STEPS_A_LINE):
            loss = model(batch).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        last_loss = loss.item()  # which waits for the device
        speed = BATCH * STEPS_A_LINE / (time.perf_counter() - began)
        print(f"loss {last_loss:.4f}, {speed:.1f} samples/s")


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
