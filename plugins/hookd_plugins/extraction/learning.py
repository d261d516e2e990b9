"""Store what lasts of some utterances, by the user's model or by the rules, and tell the user."""

from hookd import BudgetSpent, Context, Draft, ModelError, printable

from .drafts import by_rules, drafts_of, is_learnable
from .utterances import Utterance
from .with_model import MAX_UTTERANCES, by_model


def learn(ctx: Context, utterances: list[Utterance]) -> None:
    """If the model fails, the rules' result is stored and the error raised, so that the model is asked again."""
    utterances = [utterance for utterance in utterances if is_learnable(ctx, utterance)]
    found = [(utterance, statement) for utterance in utterances for statement in by_rules(utterance)]
    if not utterances or not ctx.model:
        _store(ctx, drafts_of(ctx, found))
        return
    asked = utterances[-MAX_UTTERANCES:]
    try:
        answered = by_model(ctx.model, asked)
    except ModelError as error:
        ctx.explain("the model gave no answer, so the rules were used", cause=error.problem.cause)
        _store(ctx, drafts_of(ctx, found))
        if isinstance(error, BudgetSpent):
            return
        raise
    # What the rules stored while the model was failing stands: the model's wording of it would be a second memory.
    settled = {(memory.event_id, memory.origin == "user") for memory in ctx.memory.list(include_global=False)}
    answered = [(said, statement) for said, statement in answered if (said.id, said.from_user) not in settled]
    kept = [(said, statement) for said, statement in found if statement.requested or said not in asked]
    _store(ctx, drafts_of(ctx, kept + answered))


def _store(ctx: Context, drafts: list[Draft]) -> None:
    if not drafts:
        return
    for draft, learned in zip(drafts, ctx.memory.learn(drafts), strict=True):
        memory = learned.memory
        ctx.explain(learned.action, id=memory and memory.id, type=draft.type, status=memory and memory.status)
        if not memory or memory.status != "active":
            continue
        # "known" from this very event: an earlier attempt stored it, and may have died before telling.
        if learned.action in ("added", "activated", "superseded") or memory.event_id == draft.event_id:
            replaced = "".join(f', in place of "{_quoted(old.text)}" ({old.id})' for old in learned.replaced[:1])
            line = f'hookd remembered "{_quoted(memory.text)}"{replaced}. To forget it: hookd memory forget {memory.id}'
            ctx.notify(line, key=memory.id)


def _quoted(text: str) -> str:
    line = printable(" ".join(text.split())).rstrip(".")
    return line if len(line) <= 120 else f"{line[:119]}…"
