"""Platforms' markup as plain text."""

import html
import re

from jointedi_core.text.patterns import ENTITY

# Servers sanitise this HTML to a few tags, so no tree is built, and deep nesting costs nothing.
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)[^<>]*+>")
_BLOCKS = frozenset(("p", "div", "blockquote", "pre", "li", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6"))
_BLANK_LINES = re.compile(r"\n{3,}")


def decode_entities(text: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def html_to_text(markup: str) -> str:
    return decode_entities(_BLANK_LINES.sub("\n\n", _TAG.sub(_break_for, markup)).strip("\n"))


def _break_for(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    return "\n" if name == "br" else "\n\n" * (name in _BLOCKS)
