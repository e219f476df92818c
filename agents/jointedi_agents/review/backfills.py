"""Judging past posts again for terms that a lead has accepted, one at a time."""

import multiprocessing
import signal
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from threading import main_thread

from jointedi_agents.judging.live_pipeline import JudgingSettings
from jointedi_agents.judging.scorers import open_model
from jointedi_agents.kafka.post_reader import open_reader
from jointedi_agents.kafka.settings import KafkaSettings, NewTopicSettings, TopicSettings
from jointedi_agents.kafka.topics import create_topics, output_topics
from jointedi_agents.rejudging.backfill import Backfill, TermPipeline, terms_named
from jointedi_agents.rejudging.settings import StretchSettings
from jointedi_agents.rejudging.stretch import Stretch
from jointedi_agents.service.logs import configure_logs, describe
from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import Database
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.settings import MappingSettings, StoreSettings

# By then the agents have the term, so no post falls between them and the backfill.
_AGENTS_FOLLOW_SECONDS = 5


@dataclass(frozen=True)
class BackfillJob:
    kafka: KafkaSettings
    topics: TopicSettings
    store: StoreSettings
    mapping: MappingSettings
    registry: RegistrySettings
    judging: JudgingSettings
    days: float

    def run(self, term: str) -> str:
        """Blocks, and says how it went. In the desk's own process, it would slow every moderator's request."""
        context = multiprocessing.get_context("spawn")
        answers, theirs = context.Pipe(duplex=False)
        (process := context.Process(target=self._answer, args=(term, theirs), daemon=True)).start()
        theirs.close()
        try:
            return str(answers.recv())
        except EOFError:
            return "Failed: its process ended early."
        finally:
            answers.close()
            process.join()

    def _answer(self, term: str, answers: Connection) -> None:
        # Ctrl-C reaches this process too. The desk ends it, and then knows that it did not fail.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        configure_logs(quiet=True)
        try:
            answers.send(self._backfill(term))
        except JointEDIError as problem:
            answers.send(f"Failed: {problem}")
        except Exception as error:
            # Left to multiprocessing, its message would be logged, and that may quote a post.
            answers.send(f"Failed: unexpected {describe(error)}.")

    def _backfill(self, term: str) -> str:
        judging, lexicon = self.judging, load_lexicon(self.judging.lexicon)
        terms = terms_named([term], lexicon)
        times = StretchSettings.model_validate({"since": f"{self.days:f}d"})
        stretch = Stretch(self.kafka, self.topics.posts_topic, times, open_reader(self.mapping, self.registry))
        create_topics(self.kafka, output_topics(self.topics, lexicon), NewTopicSettings())
        LexiconHistory(judging.lexicon.state_dir).keep(lexicon)
        job = Backfill(self.kafka, self.topics, self.store, lambda *_: None)
        detector = Detector(open_model(judging.model, judging.remote), lexicon, judging.policy)
        counts = job.run(stretch, TermPipeline(detector, terms), job.publish)
        return f"{counts.new.total():,} new flags on {counts.posts.judged:,} past records"


def run_backfills(database: Database, job: BackfillJob) -> None:
    """For ever. One that a stop cuts short is begun again, and publishes only what is still missing."""
    sql = "SELECT rowid, term FROM backfills WHERE outcome IS NULL AND asked_at < ? ORDER BY rowid"
    while True:
        for number, term in database.query(sql, time.time() - _AGENTS_FOLLOW_SECONDS):
            outcome = job.run(term)
            # The desk's own stop ends the process too, and that is no failure.
            if main_thread().is_alive():
                database.query("UPDATE backfills SET outcome = ? WHERE rowid = ?", outcome, number)
        time.sleep(1)
