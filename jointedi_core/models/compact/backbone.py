"""A pretrained encoder, cut down to its first layers and to the words of one language."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import cached_file

from jointedi_core.categories import Language
from jointedi_core.errors import JointEDIError
from jointedi_core.models.compact.encoding import Reserved, TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.network import EMBEDDINGS, SHAPE_KEYS, CompactNetwork
from jointedi_core.models.pretrained import loading_backbone
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN_RANGE

# Each piece costs as many bytes as the encoder is wide. This many keep the two encoders under 45 MB.
VOCABULARY_SIZE = 22_000
# The backbone's piece whose embedding each reserved token starts from, in each kind of vocabulary.
_STARTS_FROM = {
    Reserved.START: ("<s>", "[CLS]"),
    Reserved.PAD: ("<pad>", "[PAD]"),
    Reserved.END: ("</s>", "[SEP]"),
    Reserved.UNKNOWN: ("<unk>", "[UNK]"),
    Reserved.MEANS: ("▁meaning", "Ġmeaning", "meaning"),
    Reserved.OPEN: ("▁«", "ĠÂ«", "«"),
    Reserved.CLOSE: ("Â»", "»"),
    Reserved.HEARD: ("▁sounds", "Ġsounds", "sounds"),
}
# A RoBERTa is a BERT that counts its positions from 2.
_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
_POSITIONS = "encoder.embeddings.position_embeddings.weight"
_SPECIAL = re.compile(r"</?\w+>|\[\w+\]")
_SINGLE = "▁|(▁|##)?[!-~]|[\u2010-\u2027\u3001-\u3011]"
_ALWAYS_KEPT = {"en": re.compile(_SINGLE), "zh": re.compile(f"{_SINGLE}|[{HAN_RANGE}]+")}
_ENGLISH = re.compile("(▁|##)?[A-Za-z]+")


def pruned_backbone(
    name: str,
    language: Language,
    texts: Sequence[str] | None,
    outputs: int,
    window: int,
    device: torch.device,
    layers: int = 0,
) -> tuple[CompactNetwork, TokenEncoder]:
    """With a new head of `outputs` columns. `texts` choose the vocabulary; without them, or `layers`, all is kept."""
    with loading_backbone(name):
        backbone = AutoModel.from_pretrained(name, dtype=torch.float32)
        spec = orjson.loads(Tokenizer.from_file(cached_file(name, "tokenizer.json")).to_str())
    if backbone.config.model_type not in _FIRST_POSITION:
        raise JointEDIError(f"{name} is no BERT or RoBERTa; see --backbone.")
    spec |= {"truncation": None, "padding": None, "post_processor": None, "added_tokens": []}
    rows = _prune(spec, language, texts)

    weights = {f"encoder.{key}": value for key, value in backbone.state_dict().items()}
    weights[EMBEDDINGS] = weights[EMBEDDINGS][rows]
    weights[_POSITIONS] = weights[_POSITIONS][_FIRST_POSITION[backbone.config.model_type] :]
    shape = {key: getattr(backbone.config, key) for key in SHAPE_KEYS}
    shape |= {"vocab_size": len(rows), "max_position_embeddings": len(weights[_POSITIONS])}
    shape["num_hidden_layers"] = min(layers or math.inf, shape["num_hidden_layers"])
    network = CompactNetwork(shape, outputs, device)
    network.load_state_dict(weights, strict=False)
    return network, TokenEncoder(Tokenizer.from_str(orjson.dumps(spec).decode()), window)


def trained_encoder(
    folder: Path, language: Language, window: int, device: torch.device
) -> tuple[CompactNetwork, TokenEncoder]:
    """One language of one of our own models, to train on from."""
    with loading_backbone(str(folder)):
        network = CompactNetwork.load(weights_path(folder, language), device)
        return network, TokenEncoder.load(tokenizer_path(folder, language), window)


def _prune(spec: dict[str, Any], language: Language, texts: Sequence[str] | None) -> list[int]:
    """Changes the tokenizer's spec. Returns, for each new id, the backbone's id whose embedding it takes."""
    model = spec["model"]
    if model["type"] == "BPE":
        # A term is tokenised apart from its neighbours, and must still look like a word with a space before it.
        spec["normalizer"] = {"type": "Strip", "strip_left": True, "strip_right": True}
        spec["pre_tokenizer"]["add_prefix_space"] = True
    elif model["type"] == "WordPiece" and "A" not in model["vocab"]:
        spec["normalizer"]["lowercase"] = True
    whole = Tokenizer.from_str(orjson.dumps(spec).decode())
    id_of: dict[str, int] = whole.get_vocab()
    # BPE builds its pieces from one another, so none can go.
    kept = (
        sorted(id_of.values()) if model["type"] == "BPE" or texts is None else _pieces_to_keep(whole, language, texts)
    )
    # Text is split at spaces first, so it can never spell a piece that holds one.
    reserved = [f"< {token.name} >" for token in Reserved]
    if model["type"] == "Unigram":
        model["vocab"] = [(piece, 0.0) for piece in reserved] + [model["vocab"][index] for index in kept]
        model["unk_id"] = int(Reserved.UNKNOWN)
    else:
        model["vocab"] = {piece: index for index, piece in enumerate([*reserved, *map(whole.id_to_token, kept)])}
        model["unk_token"] = reserved[Reserved.UNKNOWN]
    starts = ([*_STARTS_FROM.get(token, ()), *_STARTS_FROM[Reserved.UNKNOWN]] for token in Reserved)
    return [next(id_of[piece] for piece in pieces if piece in id_of) for pieces in starts] + kept


def _pieces_to_keep(tokenizer: Tokenizer, language: Language, texts: Sequence[str]) -> list[int]:
    """Single characters, and for Chinese all its simplified words; then what the texts use; then common English."""
    uses = Counter(token for encoding in tokenizer.encode_batch_fast(list(texts)) for token in encoding.ids)
    rank = {}
    for piece, index in tokenizer.get_vocab().items():
        always = bool(_ALWAYS_KEPT[language].fullmatch(piece)) and legible(piece) == piece
        if (always or uses[index] or _ENGLISH.fullmatch(piece)) and not _SPECIAL.fullmatch(piece):
            # A vocabulary lists its commonest pieces first.
            rank[index] = (always, uses[index], -index)
    return sorted(sorted(rank, key=rank.__getitem__, reverse=True)[:VOCABULARY_SIZE])
