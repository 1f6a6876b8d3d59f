import asyncio
import threading

from kgrag.server.desk import Desk, Job


def test_waiting_requests_share_one_round_and_leave_none_behind(shop):
    rounds, gate = [], threading.Event()

    class Counting(Desk):
        def _answer_waiting(self):
            rounds.append(gate.wait())
            super()._answer_waiting()

    async def ask_all(titles):
        desk, job = Counting(), Job(shop, "context", ())
        asked = [asyncio.create_task(desk.answers(job, [title])) for title in titles]
        await asyncio.sleep(0)
        gate.set()
        answers = await asyncio.gather(*asked)
        await desk.answers(job, ["Nike"])  # after every round that was due
        return [answer.input for (answer,) in answers]

    titles = [f"Apple {number}" for number in range(50)]
    assert asyncio.run(ask_all(titles)) == titles
    assert len(rounds) <= 3
