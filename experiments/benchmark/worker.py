"""The process that holds one system, and times it on the texts that it is sent.

Its argument names the system. Each line of its input is a JSON list of texts, answered by one
line of JSON. It also runs in fastcoref's environment, so a system imports only what it needs.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

# Takes raw texts. Returns how many of them got a result ("texts"), and any other figures.
Run = Callable[[list[str]], dict[str, Any]]

# The plain encoder's batches. Larger ones are no faster on a CPU, and hold more padding.
PLAIN_BATCH_PIECES = 512


def load_ours(folder: str, precision: Any = None) -> Run:
    import coref

    resolver = coref.load(folder, device="cpu", precision=precision)
    starts: list[float] = []
    ends: list[float] = []
    encoder = resolver._network.encoder
    encoder.register_forward_pre_hook(lambda *_: starts.append(time.perf_counter()))
    encoder.register_forward_hook(lambda *_: ends.append(time.perf_counter()))

    def run(texts: list[str]) -> dict[str, Any]:
        starts.clear()
        ends.clear()
        clusters = [len(result.clusters) for result in resolver.pipe(texts)]
        return {
            "texts": len(clusters),
            "clusters": sum(clusters),
            "encoder_seconds": sum(ends) - sum(starts),
            "precision": resolver.precision,
        }

    return run


def load_plain(folder: str, vocabulary: str, length: int) -> Run:
    """Every layer of an encoder in float32, on segments of ``length`` pieces batched by length."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(vocabulary)
    model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()

    @torch.inference_mode()
    def run(texts: list[str]) -> dict[str, Any]:
        # Our models spend no pieces on line breaks, so neither does their yardstick.
        spaced = [" ".join(text.split()) for text in texts]
        cut = tokenizer(spaced, max_length=length, truncation=True, return_overflowing_tokens=True)
        for batch in plain_batches(cut["input_ids"]):
            model(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))
        return {
            "texts": len(set(cut["overflow_to_sample_mapping"])),
            "pieces": sum(map(len, cut["input_ids"])),
            "precision": "float32",
        }

    return run


def plain_batches(segments: list[list[int]]) -> Iterator[list[list[int]]]:
    waiting = sorted(segments, key=len, reverse=True)
    while waiting:
        size = max(1, PLAIN_BATCH_PIECES // len(waiting[0]))
        yield waiting[:size]
        del waiting[:size]


def load_fastcoref(folder: str) -> Run:
    import spacy
    from fastcoref import FCoref

    # fastcoref uses only a pipeline's tokens. A blank one spares it the time of its default,
    # en_core_web_sm, which is not on PyPI.
    model = FCoref(folder, device="cpu", nlp=spacy.blank("en"), enable_progress_bar=False)

    def run(texts: list[str]) -> dict[str, Any]:
        clusters = [len(result.get_clusters(as_strings=False)) for result in model.predict(texts)]
        return {"texts": len(clusters), "clusters": sum(clusters), "precision": "float32"}

    return run


LOADERS: dict[str, Callable[..., Run]] = {
    "ours": load_ours,
    "plain": load_plain,
    "fastcoref": load_fastcoref,
}


def versions(*packages: str) -> dict[str, str]:
    return {name: version(name) for name in (*packages, "torch", "transformers", "spacy")}


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    kind, *arguments = json.loads(sys.argv[1])
    run = LOADERS[kind](*arguments)
    for line in sys.stdin:
        texts = json.loads(line)
        start = time.perf_counter()
        reply = run(texts)
        print(
            json.dumps(reply | {"seconds": time.perf_counter() - start}), file=replies, flush=True
        )


if __name__ == "__main__":
    main()
