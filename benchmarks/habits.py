"""How people check a GPU by hand: train a small CNN and watch the loss, or compare its output with allclose."""

import copy
import json

import torch
from torch import nn

torch.manual_seed(0)
layers = [nn.Conv2d(3, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(1024, 64), nn.ReLU()]
on_cpu = nn.Sequential(*layers, nn.Linear(64, 10))
on_gpu = copy.deepcopy(on_cpu).to("cuda:0")
labels = torch.arange(32) % 10
images = torch.rand(10, 3, 16, 16)[labels] + 0.2 * torch.rand(32, 3, 16, 16)
is_close = torch.allclose(on_gpu(images.to("cuda:0")).cpu(), on_cpu(images), rtol=1e-3, atol=1e-5)

losses = []
for _ in range(30):
    on_gpu.zero_grad()
    loss = nn.functional.cross_entropy(on_gpu(images.to("cuda:0")), labels.to("cuda:0"))
    loss.backward()
    for parameter in on_gpu.parameters():
        parameter.data.add_(parameter.grad, alpha=-0.05)
    losses.append(loss.item())
print(json.dumps({"loss_went_down": losses[-1] < losses[0], "allclose": is_close}))
