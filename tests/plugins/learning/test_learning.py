import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.support.sessions import Session, commits

FIX = "PYTHONPATH=src pytest"
NO_MODULE = "Exit code 2\nModuleNotFoundError: No module named 'cart'"


@pytest.fixture
def new(hookd):
    hookd.load("learning")
    numbers = count()
    return lambda **fields: Session(hookd, f"s{next(numbers)}", **fields)


@pytest.fixture
def learnt(new):
    session = new()
    session.ask("Run the tests.")
    session.fails("pytest", NO_MODULE)
    session.passes(FIX)
    session.answers()
    return session


def shown(hookd, what):
    return hookd.run("learning", "--json").json[what]


def before_tool(session, tool, **tool_input):
    return session.send("pre_tool_use", tool_name=tool, tool_input=tool_input).context


def test_the_task_and_the_fix_are_kept(hookd, learnt):
    [task], [skill] = shown(hookd, "tasks"), shown(hookd, "skills")
    assert (task["objective"], task["outcome"], task["attempts"]) == ("Run the tests.", "success", 1)
    assert [step["outcome"] for step in task["steps"]] == ["failed", "passed"]
    assert (skill["instead_of"], skill["steps"], skill["confidence"]) == ("pytest", [FIX], 0.7)
    assert FIX in hookd.run("learning").stdout and "Run the tests." in hookd.run("learning").stdout
    assert all(subject.startswith("Learning") for subject in commits(hookd))


def test_a_like_task_command_or_edit_is_told_once(new, learnt):
    session = new()
    assert FIX in session.ask("Does the suite still pass?")
    assert not before_tool(session, "Bash", command="pytest")
    assert FIX in before_tool(new(), "Bash", command="python -m pytest tests/test_cart.py")
    assert FIX in before_tool(new(), "Edit", file_path="src/cart.py")


def test_a_session_starts_with_the_fix_in_short_and_a_like_task_still_gets_it_whole(new, learnt):
    session = new()
    assert f"Run `{FIX}`, not `pytest`." in session.send("session_start").context
    assert not session.send("session_start", source="resume").context
    assert not session.ask("Rename the coupon field.")
    assert "No module named" in session.ask("Run the tests.")
    assert FIX in session.send("subagent_start", agent_id="helper").context
    session.send("post_compact")
    assert FIX in session.ask("Go on.")


def test_only_a_few_sure_and_recent_fixes_come_at_the_start(hookd, new, learnt):
    session = new()
    session.fails(FIX)
    session.answers()
    assert not new().send("session_start").context

    for script in "abcde":
        session.fails(f"./{script}.sh")
        session.passes(f"CI=1 ./{script}.sh")
    session.answers()
    assert new().send("session_start").context.count("- Run") == 3
    assert not new(time=datetime.now(UTC) + timedelta(days=31)).send("session_start").context
    hookd.configure({"memory": {"enabled": False}})
    assert not new().send("session_start").context


def test_an_unlike_one_is_not(new, learnt, tmp_path_factory):
    session = new()
    assert not session.ask("Run the server and update the README.")
    for command in ("ls", "ruff check .", f"{FIX} -x"):
        assert not before_tool(session, "Bash", command=command)
    assert not new(cwd=str(tmp_path_factory.mktemp("blog"))).ask("Run the tests.")


def test_a_fix_is_kept_from_a_turn_that_never_ends(hookd, new):
    session = new()
    session.fails("pytest", NO_MODULE)
    session.passes(FIX)
    hookd.drain()
    assert FIX in new().ask("Run pytest.")


def test_a_fix_that_the_user_names_in_the_next_prompt_is_kept(hookd, new):
    session = new()
    session.ask("Run the tests.")
    session.passes("pytest 2>&1 | tail -5", "ModuleNotFoundError: No module named 'cart'\n1 error")
    session.answers()
    session.ask("Set PYTHONPATH.")
    session.passes(f"{FIX} 2>&1 | tail -5", "3 passed")
    session.answers()
    assert [skill["kind"] for skill in shown(hookd, "skills")] == ["fix"]


@pytest.mark.parametrize(
    ("failed", "edit", "passed"),
    [
        ("pytest", True, "pytest"),
        ("pytest", True, "python -m pytest"),
        ("pytest", False, "pytest || true"),
        ("pytest", False, f"{FIX} || true"),
        ("git push", False, "git push --force"),
        ("git commit -am x", False, "git commit --no-verify -am x"),
        ("make install", False, "sudo make install"),
    ],
)
def test_what_is_no_fix_is_not_learnt(hookd, new, failed, edit, passed):
    session = new()
    session.ask("Ship the cart.")
    session.fails(failed)
    if edit:
        session.edits("cart.py")
    session.passes(passed)
    session.answers()
    assert shown(hookd, "skills") == []


def test_confidence_follows_the_outcomes_and_a_poor_skill_is_not_offered(hookd, new, learnt):
    for run, confidence in (("passes", 0.73), ("fails", 0.53), ("fails", 0.33), ("passes", 0.397), ("passes", 0.4573)):
        session = new()
        getattr(session, run)(FIX)
        session.answers()
        assert shown(hookd, "skills")[0]["confidence"] == pytest.approx(confidence)
        assert bool(new().ask("Run the tests.")) == (confidence >= 0.4)


def test_a_red_test_that_an_edit_mends_is_not_the_skills_fault(hookd, new, learnt):
    session = new()
    session.fails(FIX, "AssertionError: 3 != 4")
    session.edits("cart.py")
    session.passes(FIX)
    session.answers()
    assert shown(hookd, "skills")[0]["failures"] == 0


def test_every_event_twice_writes_nothing_twice(hookd, new, learnt):
    session = new()
    session.ask("Test the cart.")
    session.passes(FIX)
    hookd.send(session.sent[-1][0], **session.sent[-1][1])
    session.answers()
    written = commits(hookd)
    for repeated in (session, learnt):
        repeated.answers()
        repeated.ends()
        repeated.ends()
    assert commits(hookd) == written
    assert shown(hookd, "skills")[0]["successes"] == 2


def test_steps_that_succeed_twice_become_a_procedure(hookd, new):
    def release(prompt, extra, last="passes"):
        session = new()
        told = session.ask(prompt)
        for command in ("git status", "make build", extra):
            session.passes(command)
        getattr(session, last)("twine upload dist/*")
        session.answers()
        return told

    release("Release the package to the index.", "make docs")
    assert not release("Please release a new version of the package.", "make clean")
    assert "`make build`, then `twine upload dist/*`" in release("Release the package.", "ls")
    release("Release the package.", "ls", last="fails")
    [skill] = shown(hookd, "skills")
    assert (skill["kind"], skill["confidence"]) == ("procedure", pytest.approx(0.53))
    assert not new().ask("Explain the coupon rules.")


def test_trying_again_is_another_attempt(hookd, new):
    session = new()
    session.ask("Migrate the database.")
    session.fails("alembic upgrade head", "Exit code 1\nOperationalError: connection refused")
    session.answers()
    assert "connection refused" in shown(hookd, "tasks")[0]["failure_reason"]
    session.ask("try again")
    session.passes("alembic upgrade head")
    session.answers()
    assert [(task["attempts"], task["outcome"]) for task in shown(hookd, "tasks")] == [(2, "success")]


def test_a_task_that_went_quiet_is_interrupted(hookd, new):
    session = new(time=datetime.now(UTC) - timedelta(hours=1))
    session.ask("Add coupons.")
    session.edits("cart.py")
    hookd.tick()
    assert [task["outcome"] for task in shown(hookd, "tasks")] == ["interrupted"]


def test_an_unanswered_thank_you_does_not_undo_a_success(hookd, learnt):
    learnt.ask("thanks")
    learnt.ends()
    assert [task["outcome"] for task in shown(hookd, "tasks")] == ["success"]


def test_the_history_is_bounded_and_what_left_it_is_not_counted_again(hookd, new, learnt):
    hookd.configure({"learning": {"maxTasks": 2}})
    session = new()
    for name in ("cart", "total", "coupon"):
        session.ask(f"Check the {name}.")
        session.passes(FIX)
        session.answers()
    learnt.ends()
    session.ends()
    assert [task["objective"] for task in shown(hookd, "tasks")] == ["Check the coupon.", "Check the total."]
    assert shown(hookd, "skills")[0]["successes"] == 4


def test_a_forgotten_skill_stays_forgotten(hookd, new, learnt):
    hookd.run("learning", "--forget", shown(hookd, "skills")[0]["id"])
    learnt.ends()
    assert not new().ask("Run the tests.")
    assert hookd.run("learning", "--forget", "nope").exit_code != 0


@pytest.mark.parametrize(("text", "cause"), [("{oops", "malformed"), (json.dumps({"version": 2}), "newer")])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(hookd, new, learnt, text, cause):
    path = hookd.ctx.project.store / "learning/skills.json"
    path.write_text(text)
    with pytest.raises(Exception, match=cause):
        learnt.ends()
    assert "skills.json" in hookd.run("learning").stderr
    assert not new().ask("Run the tests.")
    assert path.read_text() == text
