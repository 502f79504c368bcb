from common import digest, torch
from transformers import Qwen2Config, Qwen2ForCausalLM

sizes = {"vocab_size": 1000, "hidden_size": 128, "intermediate_size": 352, "num_hidden_layers": 2}
model = Qwen2ForCausalLM(Qwen2Config(**sizes, num_attention_heads=4, num_key_value_heads=2)).to("cuda", torch.bfloat16)

optimiser = torch.optim.AdamW(model.parameters(), lr=1e-3)
for _ in range(3):
    tokens = torch.randint(1000, (4, 24)).to("cuda")
    loss = model(tokens, labels=tokens).loss
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    print("loss", loss.item())
print("weights", digest(model.parameters()))

prompts, mask = torch.randint(1000, (2, 9)), torch.ones(2, 9, dtype=torch.long)
mask[1, :4] = 0
options = {"max_new_tokens": 12, "pad_token_id": 0, "return_dict_in_generate": True, "output_logits": True}
for count, samples in ((1, False), (2, True)):
    given = {"input_ids": prompts[:count].to("cuda"), "attention_mask": mask[:count].to("cuda")}
    answer = model.eval().generate(**given, do_sample=samples, **options)
    print("tokens", answer.sequences.tolist(), digest(answer.logits))
