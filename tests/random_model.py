"""A randomly initialised chat model, which needs no download."""

TEMPLATE = (
    "{% for turn in messages %}<|turn|>{{ turn.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>{% endif %}"
)
TINY = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}


def save_random_model(folder, device="cpu", **shape):
    """A Qwen3 whose tokens are bytes."""
    import tokenizers
    import torch
    import transformers

    bytewise = tokenizers.pre_tokenizers.ByteLevel
    core = tokenizers.Tokenizer(
        tokenizers.models.BPE({c: n for n, c in enumerate(sorted(bytewise.alphabet()))}, [])
    )
    core.pre_tokenizer, core.decoder = bytewise(add_prefix_space=False), tokenizers.decoders.ByteLevel()
    core.add_special_tokens(["<|turn|>", "<|end|>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="<|end|>", chat_template=TEMPLATE
    )
    settings = {**TINY, "num_key_value_heads": 2, "vocab_size": len(tokenizer), **shape}
    torch.manual_seed(0)
    with torch.device(device):
        config = transformers.Qwen3Config(eos_token_id=tokenizer.eos_token_id, **settings)
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
