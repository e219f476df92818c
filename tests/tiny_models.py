"""Backbones of the real architectures, small enough to train in seconds, and a toy task for them."""

import json
import random

import sentencepiece
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, MBartConfig, MBartForConditionalGeneration, MBartTokenizer

from jointedi_core.categories import PAPER_LABELS
from jointedi_core.models.compact.backbone import pruned_backbone
from jointedi_core.models.seq2seq.prompt import joint_target, prompt

# The word before the term decides the label.
CUES = {
    "English": (
        "weed",
        {"smoke": "substances", "pull": "none", "bury": "death"},
        ["we", "you", "now", "then", "here", "all"],
    ),
    "Chinese": ("走了", {"病": "死亡", "车": "none"}, list("我你他今天那里")),
}


def toy_rows(language, count, seed):
    rng = random.Random(seed)
    term, labels, filler = CUES[language]
    space = " " if language == "English" else ""
    for _ in range(count):
        cue = rng.choice(list(labels))
        before, after = space.join([*rng.sample(filler, 2), cue, ""]), space + rng.choice(filler)
        yield {
            "sentence": before + term + after,
            "mask_sentence": f"{before}<{term}>{after}",
            "candidate": term,
            "label": labels[cue],
            "bi_label": str(int(labels[cue] != "none")),
        }


def write_toy_bme(data, train_rows=96):
    for language in CUES:
        (data / "bme" / language).mkdir(parents=True)
        for seed, (split, count) in enumerate({"train": train_rows, "dev": 12, "test": 30}.items()):
            (data / "bme" / language / f"{split}.json").write_text(json.dumps(list(toy_rows(language, count, seed))))
    return data


def make_tiny_mbart(folder):
    lines = [prompt(row["sentence"], row["candidate"], "") for name in CUES for row in toy_rows(name, 50, 0)]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines + list(map(joint_target, PAPER_LABELS)) * 10),
        model_prefix=str(folder / "sentencepiece.bpe"),
        vocab_size=160,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    tokenizer = MBartTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sides = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 64}.items()
    }
    config = MBartConfig(vocab_size=len(tokenizer), d_model=32, dropout=0.0, init_std=0.15, **sides)
    MBartForConditionalGeneration(config).save_pretrained(folder)
    return folder


def make_tiny_bert(folder, layers=1):
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "▁",
        *"abcdefghijklmnopqrstuvwxyz",
        "▁smoke",
        "▁pull",
        "▁weed",
        "ж",
        *"病车",
    ]
    tokenizer = Tokenizer(models.Unigram([(piece, -5.0) for piece in pieces], 3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def tiny_network(folder, outputs):
    return pruned_backbone(str(make_tiny_bert(folder / "bert")), "en", ["weed"], outputs, 8, torch.device("cpu"))


def write_toy_posts(data, ordinary=(), dev_posts=(), dev_mixed=(), train=()):
    """A data folder with these rows, and with every other file of posts empty."""
    files = {
        "stream/pool-en.jsonl": ordinary,
        "stream/dev-posts.jsonl": dev_posts,
        "stream/dev-mixed.jsonl": dev_mixed,
        "stream/train.jsonl": train,
    }
    empty = (
        "stream/pool-zh.jsonl open/pool-zh-harmful.tsv open/edos.jsonl open/civil-comments.jsonl identity-en.jsonl "
        "dog-whistle-uses.jsonl cloaked-zh.jsonl checks/drug-talk.jsonl checks/black-market-zh.jsonl "
        "open/drug-forum.jsonl open/crypto-talk.jsonl open/ordinary-zh.jsonl open/suicide-risk-en.jsonl "
        "checks/hate-slang-zh.jsonl checks/suicide-risk-zh.jsonl checks/dialect-en.jsonl checks/other-languages.jsonl"
    )
    for name, rows in (dict.fromkeys(empty.split(), ()) | files).items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text("\n".join(map(json.dumps, rows)))
    return data
