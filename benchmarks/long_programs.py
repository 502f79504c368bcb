"""What `verify` is timed on. It prints the seconds of the work alone, without imports and set-up."""

import sys
import time
from collections.abc import Callable

import torch

QWEN2_SIZES = {
    "small": {"vocab_size": 4096, "hidden_size": 224, "intermediate_size": 1216, "num_hidden_layers": 4},
    "0.5B": {"vocab_size": 151936, "hidden_size": 896, "intermediate_size": 4864, "num_hidden_layers": 24},
}


def training() -> Callable[[], object]:
    from torchvision.models import resnet18

    model = resnet18(num_classes=10).to("cuda")
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

    def train() -> None:
        for _ in range(200):
            images, labels = torch.randn(32, 3, 32, 32).to("cuda"), torch.randint(10, [32]).to("cuda")
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(images), labels).backward()
            optimiser.step()

    return train


def generation(size: str) -> Callable[[], object]:
    from transformers import Qwen2Config, Qwen2ForCausalLM

    heads = {"num_attention_heads": 14, "num_key_value_heads": 2}
    model = Qwen2ForCausalLM(Qwen2Config(**QWEN2_SIZES[size], **heads, tie_word_embeddings=True)).to("cuda").eval()
    prompt = torch.randint(1000, (1, 16)).to("cuda")
    return lambda: model.generate(prompt, max_new_tokens=512, do_sample=False, pad_token_id=0)


if __name__ == "__main__":
    torch.manual_seed(0)
    work = training() if sys.argv[1] == "resnet18" else generation(sys.argv[1])
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
