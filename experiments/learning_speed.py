"""How fast the environments for learners step. Only the time inside them counts, not the policy's."""

import time

import numpy as np

import solver_ai
from solver_ai.pettingzoo import env, vector_env

ENVS = 1024


def steps_per_second(steps: int, seed: int) -> dict[str, float]:
    """Solo moves per CPU-second at random: PettingZoo's, the vector's, and with every guess built anew."""
    _single(100, seed + 1), _vector(4, 100, seed + 1)  # loads the kernels
    before, vector, after = _single(20 * steps, seed), _vector(ENVS, steps, seed), _single(20 * steps, seed)
    built = _vector(ENVS, steps // 8 + 2, seed, parts=True)
    return {"single": (before + after) / 2, "vector": vector, "built": built}


def text_steps_per_second(steps: int, seed: int) -> dict[str, float]:
    """Solo moves per CPU-second at random: PettingZoo's, and the same kinds of move as text."""
    _single(2_000, seed + 1), _text(2_000, seed + 1)  # loads the kernels, and meets every guess once
    before, text, after = _single(steps, seed), _text(steps, seed), _single(steps, seed)
    return {"single": (before + after) / 2, "text": text}


def _at_random(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=-1)


def _single(steps: int, seed: int) -> float:
    game, rng, spent = env("solo"), np.random.default_rng(seed), 0.0
    game.reset(seed=seed)
    observation = game.last()[0]
    for _ in range(steps):
        action = _at_random(observation["action_mask"], rng)
        start = time.process_time()
        game.step(action)
        observation, _, over, *_ = game.last()
        if over:
            game.reset()
            observation = game.last()[0]
        spent += time.process_time() - start
    return steps / spent


def _text(steps: int, seed: int) -> float:
    game, rng, spent = solver_ai.text_env("solo"), np.random.default_rng(seed), 0.0
    actions = ["DRAW", *(f"GUESS: {rule.text}" for rule in env("solo").encoding.catalogue)]
    _, info = game.reset(seed=seed)
    for _ in range(steps):
        replies = [f"PLAY: {card}" for card in info["hand"]] if info["phase"] == "play" else actions
        reply = replies[rng.integers(len(replies))]
        start = time.process_time()
        _, _, over, _, info = game.step(reply)
        if over:
            _, info = game.reset()
        spent += time.process_time() - start
    return steps / spent


def _vector(envs: int, steps: int, seed: int, parts: bool = False) -> float:
    games, rng = vector_env(envs, "solo", parts=parts), np.random.default_rng(seed)
    start = time.process_time()
    observation, _ = games.reset(seed=seed)
    spent, moves, ended = time.process_time() - start, 0, np.zeros(envs, bool)
    for _ in range(steps):
        actions = _at_random(observation["action_mask"], rng)
        if parts:
            actions[actions >= games.encoding.first_guess] = games.build
            actions = np.column_stack(
                [actions, rng.integers(games.single_action_space.nvec[1:], size=(envs, 4))]
            )
        moves += envs - int(ended.sum())  # a step that only deals is no move
        start = time.process_time()
        observation, _, ended, *_ = games.step(actions)
        spent += time.process_time() - start
    return moves / spent
