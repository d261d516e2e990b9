import tempfile

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.machines import Team

# In pairs that a dream merges.
TEXTS = [
    "The staging database runs Postgres 15.",
    "The staging database runs on Postgres 15.",
    "Releases are tagged from the main branch.",
    "The releases are tagged from the main branch.",
]
KINDS = ["add", "repeat", "edit", "edit", "tag", "forget", "dream", "sync", "sync"]
steps = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 1), st.integers(0, 3)), min_size=6, max_size=14)


@settings(max_examples=8)
@given(steps)
@example([("dream", 0, 0), ("dream", 1, 0), ("edit", 1, 0), ("forget", 0, 1)])
def test_two_homes_converge_and_lose_only_what_was_forgotten(steps):
    with tempfile.TemporaryDirectory() as scratch, Team(scratch) as team:
        machines = team.machine(), team.machine()
        for number, machine in enumerate(machines):
            machine.memory.add_many(TEXTS[number::2])
        team.settle()
        written, forgotten = {}, set()  # each new wording that its writer did not replace, and its memory's id

        for number, (kind, who, which) in enumerate(steps):
            machine = machines[who]
            memories = sorted(machine.memory.list(), key=lambda memory: memory.text)
            chosen = memories[which % len(memories)] if memories else None
            text = f"Service {'abcdefghijklmnop'[number] * 4} listens on port {7000 + number}."
            if kind == "sync":
                machine.sync()
            elif kind == "dream":
                assert machine.run("memory", "dream").exit_code == 0
            elif kind == "repeat":
                machine.add(TEXTS[which])
            elif kind == "add" or not chosen:
                written[text] = machine.add(text)
            elif kind == "tag":
                machine.memory.update(chosen.id, tags=[*chosen.tags, f"tag{number}"])
            else:
                written.pop(chosen.text, None)
                if kind == "edit":
                    written[text] = machine.memory.update(chosen.id, text=text).id
                else:
                    forgotten.add(machine.memory.forget(chosen.id).id)
        team.settle()

        tip, newcomer = team.tip(), team.machine()
        for machine in (*machines, newcomer):
            machine.sync()
        assert team.tip() == tip
        assert machines[0].contents() == machines[1].contents() == newcomer.contents()
        assert not forgotten & newcomer.contents().keys()
        assert {text for text, id in written.items() if id not in forgotten} <= {*newcomer.texts()}
