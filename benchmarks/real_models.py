"""One pass of a real model with random weights. Each has its true widths, and fewer of its equal layers."""

import sys
from typing import Any

import torch


def placed(thing: Any, dtype: Any = torch.float16) -> Any:
    return thing.to("cuda", dtype)


def qwen2(hidden: int, intermediate: int, heads: int, shared_heads: int) -> None:
    from transformers import Qwen2Config, Qwen2ForCausalLM

    sizes = {"hidden_size": hidden, "intermediate_size": intermediate, "vocab_size": 151936, "num_hidden_layers": 1}
    config = Qwen2Config(**sizes, num_attention_heads=heads, num_key_value_heads=shared_heads, tie_word_embeddings=True)
    model = placed(Qwen2ForCausalLM(config), torch.bfloat16)
    model.generate(torch.randint(1000, (1, 48)).to("cuda"), max_new_tokens=2, do_sample=True, pad_token_id=0)


def unet() -> None:
    from diffusers import UNet2DConditionModel

    model = placed(UNet2DConditionModel(cross_attention_dim=768, layers_per_block=1))
    model(placed(torch.randn(1, 4, 64, 64)), 500, placed(torch.randn(1, 77, 768)))


def vae() -> None:
    from diffusers import AutoencoderKL

    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 4, "up_block_types": ["UpDecoderBlock2D"] * 4}
    model = placed(AutoencoderKL(**blocks, block_out_channels=[128, 256, 512, 512], layers_per_block=1))
    model.decode(placed(torch.randn(1, 4, 64, 64)))


def diffusion_transformer() -> None:
    from diffusers import DiTTransformer2DModel

    model = placed(DiTTransformer2DModel(num_layers=2, out_channels=8)).eval()
    model(placed(torch.randn(2, 4, 32, 32)), torch.tensor([500, 500]).to("cuda"), torch.tensor([1, 1000]).to("cuda"))


def whisper() -> None:
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    model = placed(WhisperForConditionalGeneration(WhisperConfig())).eval()
    model(placed(torch.randn(1, 80, 3000)), decoder_input_ids=torch.tensor([[1, 2, 3]]).to("cuda"))


def resnet50() -> None:
    from torchvision import models

    model = models.resnet50().to("cuda")
    with torch.enable_grad():
        with torch.autocast("cuda", torch.float16):
            logits = model(torch.randn(2, 3, 224, 224).to("cuda"))
        torch.nn.functional.cross_entropy(logits.float(), torch.tensor([1, 2]).to("cuda")).backward()


MODELS = {
    "Qwen2.5-0.5B": lambda: qwen2(896, 4864, 14, 2),
    "Qwen2.5-7B": lambda: qwen2(3584, 18944, 28, 4),
    "U-Net": unet,
    "VAE": vae,
    "DiT-XL/2": diffusion_transformer,
    "Whisper-tiny": whisper,
    "ResNet-50": resnet50,
}

if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        MODELS[sys.argv[1]]()
