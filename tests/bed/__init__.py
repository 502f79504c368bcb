"""Simulated machines on which the shipped binary runs, over the real ROCm libraries and real PyTorch."""
