"""These are programs as users write them. Each takes a seed, and prints what it has computed, bit for bit."""

import hashlib
import sys

import torch

SEED = int(sys.argv[1])
torch.manual_seed(SEED)


def digest(tensors):
    values = b"".join(tensor.detach().cpu().double().numpy().tobytes() for tensor in tensors)
    return hashlib.sha256(values).hexdigest()[:16]
