# /// script
# dependencies = ["gguf", "huggingface-hub", "numpy"]
# ///
"""Put two tiny models, and Modelfiles for them, into a folder.

Ollama imports SmolLM2 as it is. SmolVLM must first become a text GGUF and a projector GGUF.
"""

import json
import re
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

CHAT = """FROM ./chat
TEMPLATE \"\"\"{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
\"\"\"
PARAMETER stop <|im_end|>
"""
VISION = """FROM ./text.gguf
FROM ./projector.gguf
TEMPLATE \"\"\"<|im_start|>{{ range .Messages }}{{ if eq .Role "user" }}User:{{ else }}Assistant: {{ end }}\
{{ .Content }}<end_of_utterance>
{{ end }}Assistant:\"\"\"
PARAMETER stop <end_of_utterance>
"""
PROJECTOR_NAMES = {
    r"model\.connector\.modality_projection\.proj": "mm.model.fc",
    r"model\.vision_model\.": "v.",
    r"embeddings\.(patch|position)_embedding": r"\1_embd",
    r"encoder\.layers": "blk",
    r"self_attn\.(\w+)_proj": r"attn_\1",
    r"layer_norm": "ln",
    r"mlp\.fc1": "ffn_up",
    r"mlp\.fc2": "ffn_down",
    r"post_layernorm": "post_ln",
}


def tensors(path: Path) -> dict[str, np.ndarray]:
    """numpy has no bfloat16, which is the upper half of a float32."""
    data = path.read_bytes()
    size = int.from_bytes(data[:8], "little")
    found = {}
    for name, about in json.loads(data[8 : 8 + size]).items():
        if name != "__metadata__":
            assert about["dtype"] == "BF16"
            start, end = (8 + size + at for at in about["data_offsets"])
            halves = np.frombuffer(data[start:end], np.uint16).astype(np.uint32)
            found[name] = (halves << 16).view(np.float32).reshape(about["shape"])
    return found


def finish(writer: gguf.GGUFWriter, weights: dict[str, np.ndarray]) -> None:
    for name, weight in weights.items():
        writer.add_tensor(name, weight.astype(np.float16) if weight.ndim == 2 and "position" not in name else weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_text(model: Path, weights: dict[str, np.ndarray], path: Path) -> None:
    config = json.loads((model / "config.json").read_bytes())["text_config"]
    tokenizer = json.loads((model / "tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ranks = tokenizer["model"]["vocab"] | special
    tokens = sorted(ranks, key=ranks.get)
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(special["<|im_start|>"])
    writer.add_eos_token_id(special["<end_of_utterance>"])
    writer.add_add_bos_token(False)
    names, own = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), {}
    for source, weight in weights.items():
        if "text_model" in source or source.startswith("lm_head"):
            name = names.get_name(source.replace("text_model.", ""), (".weight",))
            if count := heads.get(name.split(".")[-2]):
                # llama.cpp rotates neighbouring dimensions, and transformers the two halves of a head.
                weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
            own[name] = weight
    finish(writer, own)


def write_projector(model: Path, weights: dict[str, np.ndarray], path: Path) -> None:
    config = json.loads((model / "config.json").read_bytes())
    own = {}
    for name, weight in weights.items():
        if "vision_model" in name or "connector" in name:
            for pattern, replacement in PROJECTOR_NAMES.items():
                name = re.sub(pattern, replacement, name)
            own[name] = weight
    vision, writer = config["vision_config"], gguf.GGUFWriter(path, "clip")
    writer.add_type("projector")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(len(own["v.blk.0.ffn_up.bias"]))
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_block_count(sum(name.endswith("ln1.bias") for name in own))
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(1e-6)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_use_gelu(True)
    finish(writer, own)


if __name__ == "__main__":
    folder, files = Path(sys.argv[1]), ["*.json", "*.txt", "*.safetensors"]
    snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=folder / "chat", allow_patterns=files)
    seeing = Path(snapshot_download("HuggingFaceTB/SmolVLM-256M-Instruct", allow_patterns=files))
    all_weights = tensors(seeing / "model.safetensors")
    write_text(seeing, all_weights, folder / "text.gguf")
    write_projector(seeing, all_weights, folder / "projector.gguf")
    (folder / "chat.Modelfile").write_text(CHAT)
    # Two threads time out on a busy machine.
    (folder / "small.Modelfile").write_text("FROM chat\nPARAMETER num_thread 1\n")
    (folder / "vision.Modelfile").write_text(VISION + "PARAMETER num_thread 1\n")
