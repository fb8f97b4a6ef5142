"""The benchmark as a task for Inspect AI, which imports this file through an entry point."""

import pandas as pd
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from pydantic import TypeAdapter

from ..game.log import turns_table
from ..game.text_protocol import Reply, TextProtocol
from ..runs.replay import Deal, Replay, hands_in, played_again
from ..studies.benchmark import NAME, SEED, SETUP, Protocol, benchmark_rounds, benchmark_score
from ..studies.diagnosis import FORMATS, Diagnosis, observe
from ..studies.statistics import estimate_in
from .text import TextEnv

ENDS = "", "_low", "_high"
_chat_of = TypeAdapter(list[ChatMessage]).validate_python


@task(name="solver_ai/solver_1")  # for editable installs, where Inspect leaves the package out of a name
@task
def solver_1(split: str = "test", size: str = "full", seed: int = 0, system_role: bool = True) -> Task:
    """The benchmark `solver-1`, with a sample for each round."""
    protocol = Protocol(NAME, split, size, seed)
    rounds = benchmark_rounds(*protocol).to_dict("records")
    samples = [Sample("Find the rule.", target=row["rule"], id=row["round"], metadata=row) for row in rounds]
    return Task(samples, solver=play(system_role), scorer=points(), metadata=protocol.identity())


@solver
def play(system_role: bool = True) -> Solver:
    """Play a round as `llm` would. The sample's messages gather all its chats, so a message limit ends it."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = TextEnv(SETUP.mode, rule=state.metadata["rule"], protocol=TextProtocol(system_role=system_role))
        _, info = env.reset(seed=SEED, options={"round": state.metadata["round"]})
        state.messages = _chat_of(info["messages"][:-1])
        while not env.game.over:
            chat = _chat_of(info["messages"])
            state.output = output = await get_model().generate(chat)
            state.messages.extend([chat[-1], output.message])
            refused = any(getattr(part, "refusal", None) for part in output.message.content_list)
            *_, info = env.step(Reply(output.completion, "refusal" if refused else output.stop_reason))
        state.metadata |= {"turns": turns_table(env.game.batch, 0).to_pylist(), "points": env.game.rewards[0]}
        return state

    return solve


@metric(scores="unreduced")
def benchmark() -> Metric:
    """The score, in all and by level and kind, and the diagnosis, each with the ends of its 95% interval."""

    def compute(scores: list[SampleScore]) -> Value:
        rounds = [one.score.metadata for one in scores if one.score.metadata]
        counts = {"rounds": len(rounds), "cut_short": len(scores) - len(rounds)}
        if counts["cut_short"] or not rounds:  # the rounds that end soonest are the best, so they'd flatter
            return counts
        score, levels, kinds = benchmark_score(pd.DataFrame(rounds))
        observed = pd.DataFrame(row for one in rounds for row in one["observed"]).assign(swept="")
        [diagnosis] = Diagnosis(observed, len(rounds)).agents.to_dict("records")
        figures = {"benchmark_score": score} | {f"level_{level}": one for level, one in levels.items()}
        figures |= {f"{kind}_kinds": one for kind, one in kinds.items()}
        figures |= {name: estimate_in(diagnosis, name) for name in FORMATS}
        ends = {name: (one.mean, *one.interval) for name, one in figures.items()}
        return {name + end: ends[name][i] for name in ends for i, end in enumerate(ENDS)} | counts

    return compute


@scorer(metrics=[benchmark()])
def points() -> Scorer:
    """A round's solo points, and what the diagnosis observes in it. One that a limit cut short has none."""

    async def score(state: TaskState, target: Target) -> Score:
        if (won := state.metadata.get("points")) is None:
            return Score(value={"points": None}, explanation="The round was cut short.")
        row = {"cell": 0, "round": state.metadata["round"], "rule": target.text, "score": won}
        played = [Replay(SETUP, ["model"], row, state.metadata["turns"], Deal(SEED, row["round"], [True]))]
        observed = observe(played, [hands_in(*played_again(played))])
        return Score(value={"points": won}, metadata=row | {"observed": observed.to_dict("records")})

    return score
