from threading import Thread, local

from prometheus_client import REGISTRY

from jointedi_agents.judging import processor_time
from jointedi_agents.judging.processor_time import charged_to


def test_each_moment_is_charged_to_the_innermost_stage_of_its_own_thread(monkeypatch):
    def in_another_thread():
        with charged_to("aside"):
            clock.now += 4

    class Clock(local):
        now = 0

        def thread_time(self):
            return self.now

    monkeypatch.setattr(processor_time, "time", clock := Clock())
    with charged_to("outer"):
        clock.now += 1
        with charged_to("inner"):
            clock.now += 2
            (other := Thread(target=in_another_thread)).start()
            other.join()
        clock.now += 8
    clock.now += 16
    with charged_to("outer"):
        pass
    stages = ("outer", "inner", "aside")
    assert [REGISTRY.get_sample_value("jointedi_processor_seconds_total", {"stage": s}) for s in stages] == [9, 2, 4]
