from common import digest, torch

layers = [torch.nn.Linear(32, 96), torch.nn.GELU(), torch.nn.LayerNorm(96), torch.nn.Linear(96, 8)]
model = torch.nn.Sequential(*layers).to("cuda")
# Inductor would need Triton, and a GPU for its kernels.
compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
for _ in range(10):
    loss = torch.nn.functional.mse_loss(compiled(torch.randn(16, 32).to("cuda")), torch.randn(16, 8).to("cuda"))
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print("loss", loss.item(), "weights", digest(model.parameters()))
print("graphs", torch._dynamo.utils.counters["stats"]["unique_graphs"])
