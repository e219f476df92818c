import asyncio
import subprocess
import sys

from aiokafka.errors import MessageSizeTooLargeError

from jointedi_agents.stream.deciding import Outgoing
from jointedi_agents.stream.publishing import publish


class NoRoomForFlags:
    def __init__(self):
        self.taken = []

    async def send(self, topic, key, *_):
        if topic == "flags":
            raise MessageSizeTooLargeError
        self.taken.append((topic, key))
        return asyncio.sleep(0)


def test_a_record_gets_one_dead_letter_however_many_of_its_flags_are_too_large():
    letters = [Outgoing("dead", key, b"post", []) for key in (b"1", b"2")]
    flags = [Outgoing("flags", letter.key, b"flag", [], letter) for letter in letters for _ in range(40)]
    asyncio.run(publish(producer := NoRoomForFlags(), flags, lambda _: asyncio.sleep(0)))
    assert producer.taken == [("dead", b"1"), ("dead", b"2")]


def test_the_process_ends_even_if_it_cannot_say_why():
    program = """
import sys
from jointedi_agents.logs import configure_logs, end_process
configure_logs()
sys.stderr.close()
try:
    end_process("a fault")
finally:
    print("alive")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
