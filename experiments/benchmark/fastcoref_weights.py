"""Run in fastcoref's environment: find its model, or build one of the same architecture.

Prints one line of JSON. The argument is an empty folder in which to build.
"""

import json
import sys

from experiments.benchmark.worker import versions

PUBLISHED = "biu-nlp/f-coref"
ENCODER = "distilbert/distilroberta-base"
# F-coref's head (Otmazgin, Cattan and Goldberg 2022), which brings the model to 90.5M parameters.
# These are its trainer's defaults, but for top_lambda, which is lower and so faster.
HEAD = {
    "ffnn_size": 1024,
    "max_span_length": 30,
    "top_lambda": 0.25,
    "max_segment_len": 512,
    "dropout_prob": 0.3,
}


def download() -> str:
    from huggingface_hub import snapshot_download

    return snapshot_download(
        PUBLISHED, allow_patterns=["*.json", "*.txt", "*.bin", "*.safetensors"]
    )


def build(folder: str) -> str:
    """The pretrained encoder under a random head, saved whole so that it loads as F-coref does."""
    import spacy
    import torch
    from fastcoref import FCoref
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(ENCODER)
    encoder.config.coref_head = HEAD
    encoder.save_pretrained(f"{folder}/encoder")
    AutoTokenizer.from_pretrained(ENCODER).save_pretrained(f"{folder}/encoder")
    torch.manual_seed(0)
    built = FCoref(f"{folder}/encoder", device="cpu", nlp=spacy.blank("en"))
    built.model.save_pretrained(folder)
    built.tokenizer.save_pretrained(folder)
    return folder


def main() -> None:
    packages = versions("fastcoref")
    try:
        folder, weights = download(), f"the published weights, {PUBLISHED}"
    except OSError:
        folder = build(sys.argv[1])
        weights = f"a random head on {ENCODER}: the architecture of {PUBLISHED}, "
        weights += "whose weights did not download"
    print(json.dumps({"folder": folder, "weights": weights, "versions": packages}))


if __name__ == "__main__":
    main()
