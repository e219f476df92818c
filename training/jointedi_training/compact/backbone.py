"""A pretrained encoder, cut down to English and Chinese."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import orjson
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import cached_file

from jointedi_core.errors import JointEDIError
from jointedi_core.models.compact.encoding import TOKENIZER_FILE, Reserved
from jointedi_core.models.compact.network import EMBEDDINGS, SHAPE_KEYS, CompactNetwork
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_training.pretrained import loading_backbone

# Each piece costs as many bytes as the encoder is wide. This many keep the model under 45 MB.
VOCABULARY_SIZE = 48_000
# The backbone's piece whose embedding each reserved token starts from.
_STARTS_FROM = {
    Reserved.START: "<s>",
    Reserved.PAD: "<pad>",
    Reserved.END: "</s>",
    Reserved.UNKNOWN: "<unk>",
    Reserved.STREAM: "▁meaning",
    Reserved.BENCHMARK: "▁question",
    Reserved.OPEN: "▁«",
    Reserved.CLOSE: "»",
    Reserved.HEARD: "▁sounds",
}
_ALWAYS_KEPT = re.compile(f"▁|▁?[!-~]|[{HAN_RANGE}]+|[\u2010-\u3011\U0001f300-\U0001faff]")
_ENGLISH = re.compile("▁?[A-Za-z]+")


def pruned_backbone(name: str, texts: Iterable[str], device: torch.device) -> tuple[CompactNetwork, Tokenizer]:
    with loading_backbone(name):
        backbone = AutoModel.from_pretrained(name, dtype=torch.float32)
        spec = orjson.loads(Tokenizer.from_file(cached_file(name, TOKENIZER_FILE)).to_str())
    if backbone.config.model_type != "bert" or spec["model"]["type"] != "Unigram":
        raise JointEDIError(f"{name} is not a BERT with a SentencePiece vocabulary; choose another --backbone.")
    spec |= {"truncation": None, "padding": None, "post_processor": None, "added_tokens": []}
    pieces: list[tuple[str, float]] = spec["model"]["vocab"]
    id_of = {piece: index for index, (piece, _) in enumerate(pieces)}
    unknown = id_of["<unk>"]
    kept = _pieces_to_keep(Tokenizer.from_str(orjson.dumps(spec).decode()), pieces, texts)

    # Text is split at spaces first, so it can never spell a piece that holds one.
    reserved = [(f"< {token.name} >", 0.0) for token in Reserved]
    # Whatever has no piece is spelt in bytes.
    byte_pieces = [(f"<0x{byte:02X}>", -1e4) for byte in range(256)]
    vocabulary = reserved + byte_pieces + [pieces[index] for index in kept]
    spec["model"] |= {"vocab": vocabulary, "unk_id": int(Reserved.UNKNOWN), "byte_fallback": True}
    rows = [id_of.get(_STARTS_FROM[token], unknown) for token in Reserved] + [unknown] * 256 + kept

    shape = {key: getattr(backbone.config, key) for key in SHAPE_KEYS} | {"vocab_size": len(rows)}
    network = CompactNetwork(shape, device)
    weights = {f"encoder.{key}": value for key, value in backbone.state_dict().items()}
    embeddings = weights[EMBEDDINGS] = weights[EMBEDDINGS][rows]
    byte_rows = embeddings[len(reserved) : len(reserved) + 256]
    byte_rows += torch.randn_like(byte_rows) * embeddings.std() / 2
    network.load_state_dict(weights, strict=False)
    return network, Tokenizer.from_str(orjson.dumps(spec).decode())


def _pieces_to_keep(tokenizer: Tokenizer, pieces: list[tuple[str, float]], texts: Iterable[str]) -> list[int]:
    """All simplified Chinese and the single characters; then what the texts use; then common English."""
    uses: Counter[int] = Counter()
    texts = iter(texts)
    while chunk := list(islice(texts, 10_000)):
        for encoding in tokenizer.encode_batch_fast(chunk):
            uses.update(encoding.ids)
    rank = {}
    for index, (piece, log_probability) in enumerate(pieces):
        if piece in ("<s>", "<pad>", "</s>", "<unk>"):
            continue
        always = bool(_ALWAYS_KEPT.fullmatch(piece)) and legible(piece) == piece
        if always or uses[index] or _ENGLISH.fullmatch(piece):
            rank[index] = (always, uses[index], log_probability)
    return sorted(sorted(rank, key=rank.__getitem__, reverse=True)[:VOCABULARY_SIZE])
