"""From settings to the lexicon in force."""

from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.settings import LexiconSettings


def load_lexicon(settings: LexiconSettings) -> Lexicon:
    if settings.lexicon_version:
        return LexiconHistory(settings.state_dir).load(settings.lexicon_version)
    if settings.lexicon:
        return Lexicon.packaged().changed_by(settings.lexicon, settings.lexicon_encoding)
    return Lexicon.packaged()
