"""Writes a llama model of random weights, about 600 KB, in GGUF: tiny_model.py FILE"""

import random
import struct
import sys

WIDTH, HIDDEN, LAYERS = 64, 128, 2
ALIGNMENT = 32

# GGUF's numbers for the types of values, and for the kinds of token.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6

SPECIAL_TOKENS = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL}
SPECIAL_TOKENS.update({f"<0x{byte:02X}>": BYTE for byte in range(256)})
TOKENS = {**SPECIAL_TOKENS, **{f"\u2581w{word}": NORMAL for word in range(253)}}


def encode(kind, value):
    if kind == STRING:
        return struct.pack("<Q", len(value.encode())) + value.encode()
    if kind == ARRAY:
        item_kind, items = value
        head = struct.pack("<IQ", item_kind, len(items))
        return head + b"".join(encode(item_kind, item) for item in items)
    return struct.pack({UINT32: "<I", INT32: "<i", FLOAT32: "<f"}[kind], value)


METADATA = {
    "general.architecture": (STRING, "llama"),
    "llama.context_length": (UINT32, 2048),
    "llama.embedding_length": (UINT32, WIDTH),
    "llama.feed_forward_length": (UINT32, HIDDEN),
    "llama.block_count": (UINT32, LAYERS),
    "llama.attention.head_count": (UINT32, 2),
    "llama.attention.head_count_kv": (UINT32, 2),
    "llama.attention.layer_norm_rms_epsilon": (FLOAT32, 1e-5),
    "tokenizer.ggml.model": (STRING, "llama"),
    "tokenizer.ggml.tokens": (ARRAY, (STRING, list(TOKENS))),
    "tokenizer.ggml.token_type": (ARRAY, (INT32, list(TOKENS.values()))),
    "tokenizer.ggml.scores": (ARRAY, (FLOAT32, [0] * len(TOKENS))),
}


def tensor_shapes():
    yield "token_embd", (WIDTH, len(TOKENS))
    yield "output_norm", (WIDTH,)
    yield "output", (WIDTH, len(TOKENS))
    for layer in range(LAYERS):
        for name in ("attn_norm", "ffn_norm"):
            yield f"blk.{layer}.{name}", (WIDTH,)
        for name in ("attn_q", "attn_k", "attn_v", "attn_output"):
            yield f"blk.{layer}.{name}", (WIDTH, WIDTH)
        for name in ("ffn_gate", "ffn_up"):
            yield f"blk.{layer}.{name}", (WIDTH, HIDDEN)
        yield f"blk.{layer}.ffn_down", (HIDDEN, WIDTH)


def weights_of(name, shape):
    if len(shape) == 1:
        return [1.0] * shape[0]
    # The special tokens get no weight, so that answers are whole words and never end early.
    zeros = len(SPECIAL_TOKENS) * WIDTH if name == "output" else 0
    return [0.0] * zeros + [random.gauss(0, 0.2) for _ in range(shape[0] * shape[1] - zeros)]


def main():
    random.seed(1)
    tensors = dict(tensor_shapes())
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(METADATA))
    for key, (kind, value) in METADATA.items():
        head += encode(STRING, key) + encode(UINT32, kind) + encode(kind, value)
    data = b""
    for name, shape in tensors.items():
        head += encode(STRING, name + ".weight")
        head += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(data))  # 0 is float32
        weights = weights_of(name, shape)
        data += struct.pack(f"<{len(weights)}f", *weights)
    with open(sys.argv[1], "wb") as file:
        file.write(head + bytes(-len(head) % ALIGNMENT) + data)


main()
