"""Converts Granite 4.0 (dense) safetensors to a 16-bit GGUF file, without PyTorch.

python to_gguf.py MODEL_FOLDER OUT.gguf
"""

import json
import pathlib
import sys
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from safetensors import safe_open

LAYER = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "shared_mlp.output_linear": "ffn_down",
}
TOP = {"model.embed_tokens": "token_embd", "model.norm": "output_norm", "lm_head": "output"}


def interleave(weight: np.ndarray, heads: int) -> np.ndarray:
    """llama.cpp rotates adjacent pairs; the checkpoint keeps the two halves of a head apart."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def renamed(name: str, weight: np.ndarray, config: dict[str, Any]) -> dict[str, np.ndarray]:
    name = name.removesuffix(".weight")
    if name in TOP:
        return {TOP[name]: weight}
    _, _, index, part = name.split(".", 3)
    if part == "shared_mlp.input_linear":
        gate, up = np.split(weight, 2)
        return {f"blk.{index}.ffn_gate": gate, f"blk.{index}.ffn_up": up}
    if part == "self_attn.q_proj":
        weight = interleave(weight, config["num_attention_heads"])
    if part == "self_attn.k_proj":
        weight = interleave(weight, config["num_key_value_heads"])
    return {f"blk.{index}.{LAYER[part]}": weight}


def add_vocabulary(out: gguf.GGUFWriter, folder: pathlib.Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    rows = [tokens.get(i, (f"[PAD{i}]", gguf.TokenType.UNUSED)) for i in range(size)]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("dbrx")
    out.add_token_list([text for text, _ in rows])
    out.add_token_types([kind for _, kind in rows])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)
    out.add_add_bos_token(False)


def main(folder: pathlib.Path, path: str) -> None:
    config = json.loads((folder / "config.json").read_text())
    out = gguf.GGUFWriter(path, "granite", use_temp_file=True)
    out.add_name(folder.name)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_feed_forward_length(config.get("shared_intermediate_size") or config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_vocab_size(config["vocab_size"])
    out.add_attention_scale(config["attention_multiplier"])
    out.add_embedding_scale(config["embedding_multiplier"])
    out.add_residual_scale(config["residual_multiplier"])
    out.add_logit_scale(config["logits_scaling"])
    add_vocabulary(out, folder, config["vocab_size"])
    for shard in sorted(folder.glob("*.safetensors")):
        with safe_open(shard, "numpy") as tensors:
            for key in tensors.keys():  # noqa: SIM118  (it is no dict)
                for name, weight in renamed(key, tensors.get_tensor(key), config).items():
                    out.add_tensor(name + ".weight", weight.astype(np.float32 if weight.ndim == 1 else np.float16))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2])
