from common import digest, torch
from torchvision import datasets, models, transforms

images = datasets.FakeData(24, (3, 48, 48), 10, transforms.ToTensor())
model = models.resnet18(num_classes=10).to("cuda")
optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
scaler = torch.amp.GradScaler(init_scale=256)
for step, (inputs, labels) in enumerate(torch.utils.data.DataLoader(images, 8, shuffle=True, num_workers=1)):
    with torch.autocast("cuda", torch.float16, enabled=step == 2):
        loss = torch.nn.functional.cross_entropy(model(inputs.to("cuda")), labels.to("cuda"))
    optimiser.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    scaler.update()
    print("loss", loss.item())
with torch.inference_mode():
    logits = model.eval()(inputs.to("cuda"))
print("weights", digest(model.state_dict().values()), digest([logits]), logits.argmax(1).tolist())
