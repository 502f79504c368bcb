from common import SEED, digest, torch

torch.distributed.init_process_group("gloo")
rank = torch.distributed.get_rank()
device = torch.device("cuda", rank)
model = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.Tanh(), torch.nn.Linear(64, 4)).to(device)
shared = torch.nn.parallel.DistributedDataParallel(model)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
torch.manual_seed(2 * SEED + rank)
for _ in range(10):
    loss = shared(torch.randn(16, 32).to(device)).square().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
if rank == 0:
    print("loss", loss.item(), "weights", digest(model.parameters()))
torch.distributed.destroy_process_group()
