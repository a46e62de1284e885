"""A tiny random encoder and a small corpus, so that tests train real models offline."""

import json
import re
import string

# A mention is [text|cluster].
STORIES = [
    "[Mira|1] fixed [the gate|2]. [She|1] painted [it|2] red.",
    "[Otto|1] sold [his|1] piano. [He|1] never missed the noise.",
    "[The ferry|1] left late, and [it|1] reached [Lund|2] at dusk. [Lund|2] was quiet.",
    "[Zoe|1] met [the brothers|2] at noon. [They|2] gave [her|1] a map.",
    "When [he|1] woke, [Bruno|1] fed [the goat|2]. [The goat|2] ignored [him|1].",
    "[Hana|1] wrote [a letter|2] to [Pavel|3]. [He|3] read [it|2] twice and called [her|1].",
]

SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
SETTINGS = {
    "encoder_training": "frozen",
    "encoder_layers": [1, 2],
    "max_segment_len": 64,
    "rgat": True,
    "rgat_size": 8,
    "span_unit": "word",
    "token_size": 32,
    "span_size": 32,
    "max_span_width": 4,
    "top_span_ratio": 0.3,
    "extra_top_spans": 4,
    "max_top_antecedents": 10,
    "ffnn_size": 32,
    "feature_size": 8,
    "dropout_rate": 0.0,
    "match_features": True,
    "syntax_features": True,
    "num_epochs": 40,
    "eval_frequency": 80,
    "task_learning_rate": 0.01,
    "mention_loss_coef": 1.0,
    "window_words": 600,
    "carried_spans": 30,
    "carried_mentions": 30,
    "speaker_rules": True,
}


def record(marked, id="story"):
    """The jsonl record of a text with [mention|cluster] marks."""
    text, clusters = "", {}
    for plain, mention, cluster in re.findall(r"([^\[]*)(?:\[(.*?)\|(\d+)\])?", marked):
        text += plain
        if mention:
            clusters.setdefault(cluster, []).append([len(text), len(text) + len(mention)])
            text += mention
    return {"id": id, "text": text, "clusters": list(clusters.values())}


def write_corpus(path, stories=STORIES):
    lines = [json.dumps(record(story, f"story-{index}")) for index, story in enumerate(stories)]
    path.write_text("\n".join(lines) + "\n")
    return path


def write_encoder(folder):
    """A three-layer BERT with random weights, whose pieces are letters and a few words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = string.ascii_letters + string.digits + string.punctuation
    words = sorted({word for story in STORIES for word in re.findall(r"[a-z]{2,}\b", story)})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *words]
    pieces += [f"##{character}" for character in string.ascii_letters + string.digits]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **SHAPE)).save_pretrained(
            folder
        )
    return folder


def byte_level_tokenizer():
    """RoBERTa's kind of vocabulary, learnt from the stories, in which spaces are part of pieces."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import RobertaTokenizer

    learner = ByteLevelBPETokenizer()
    control = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    texts = [record(story)["text"] for story in STORIES]
    learner.train_from_iterator(texts, 400, special_tokens=control, show_progress=False)
    model = json.loads(learner.to_str())["model"]
    return RobertaTokenizer(vocab=model["vocab"], merges=[tuple(m) for m in model["merges"]])


def write_byte_level_encoder(folder):
    """A two-layer RoBERTa with random weights."""
    import torch
    from transformers import RobertaConfig, RobertaModel

    (tokenizer := byte_level_tokenizer()).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = RobertaConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **SHAPE)
        RobertaModel(config).save_pretrained(folder)
    return folder


def write_config(path, encoder, **changes):
    settings = SETTINGS | {"encoder": str(encoder)} | changes
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return path
