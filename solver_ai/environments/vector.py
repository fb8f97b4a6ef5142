"""Gymnasium's `VectorEnv`, many rounds at once with the learner in one seat of each, and its single `Env`."""

import secrets as entropy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..game.batch import Batch, keys_of
from ..game.master import NamedRule
from ..game.scoring import solvers_reward
from ..game.seats import Agent, Seat
from ..game.state import ACT, DRAW, ENDS, FINAL, GUESS, NONE, OVER, PLAY, SOLVED, SWAP
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.jit import Array
from ..support.memory import seldom_collecting
from ..support.randomness import RULE_CHOICE
from .encoding import FORMS, PARTS_USED, Encoding, Observation, built_rule
from .episodes import checked_seed, chosen_rule

DEALT_AHEAD = 8  # episodes of each environment: more would be fewer batches, but larger ones
RECIPE = 4  # a form and three parts
INFO = {"rule": object, "end": object, "solved": bool, "winner": np.int64, "cards": np.int64}


@dataclass(frozen=True)
class Seating:
    """What all of an environment's episodes share."""

    encoding: Encoding
    secrets: Sequence[NamedRule]
    seat: int  # the learner's
    agents: dict[int, Agent]  # by seat


class Episodes:
    """Episodes dealt ahead as one batch: row `r` is round `rounds[r]` of the seed `seeds[r]`."""

    def __init__(self, seating: Seating, seeds: Array, rounds: Array, rule: Rule | None = None) -> None:
        """`rule` replaces the secret of every row."""
        self.encoding, self.seat = seating.encoding, seating.seat
        secrets = seating.secrets if rule is None else [NamedRule(rule.text, rule)]
        used, secret_of = np.unique(keys_of(seeds, rounds, RULE_CHOICE) % len(secrets), return_inverse=True)
        dealt = [secrets[place].rule for place in used.tolist()]
        self.batch = Batch(self.encoding.setup, dealt, secret_of, rounds, seeds)
        self._others = [Seat(self.batch, seat, agent) for seat, agent in seating.agents.items()]
        self._catalogue = self.batch.guess_list.places(self.encoding.catalogue)  # as the batch numbers them
        self._shown = np.zeros(1, np.int32)  # [the batch's number + 1] how an observation shows the guess

    def let_others_move(self, rows: Array) -> None:
        """Play on in `rows` until each waits for the learner or is over."""
        progress = self.batch.progress
        while len(rows := rows[(progress.seat[rows] != self.seat) & (progress.phase[rows] != OVER)]):
            for other in self._others:
                for phase in (PLAY, ACT, FINAL):
                    other.move(phase, rows)

    def move(self, rows: Array, moves: Array, built: Sequence[Rule]) -> None:
        """Make the learner's [i] `moves`, which the masks allow. Those past the catalogue guess `built`."""
        batch, encoding, phases = self.batch, self.encoding, self.batch.progress.phase[rows]
        guessed = moves - encoding.first_guess
        places = self._catalogue.take(guessed, mode="clip")
        places[moves == encoding.actions] = batch.guess_list.places(built)
        kinds = np.where(guessed >= 0, GUESS, np.where(moves == encoding.swap, SWAP, DRAW)).astype(np.int8)
        if (now := phases == PLAY).any():
            batch.play(rows[now], moves[now])
        for phase in (ACT, FINAL):
            if (now := phases == phase).any():
                batch.act_by_number(rows[now], self.seat, kinds[now], places[now & (guessed >= 0)])
        self.let_others_move(rows)

    def observe(self, rows: Array, actions: int) -> tuple[Array, Array]:
        """[i, number] what `Encoding.observe` gives for the learner's view, and the [i, action] mask."""
        encoding, setup, seat = self.encoding, self.batch.setup, self.seat
        trails, log, progress, hidden = self.batch.state
        numbers = np.zeros((len(rows), len(encoding.highest)), np.int32)
        part, phase, sizes = encoding.parts(numbers), progress.phase[rows], progress.hand_sizes[rows]
        holding = sizes[:, seat] > 0
        can_swap = progress.may_swap[rows, seat] & holding & (phase != FINAL)
        part["phase"][:, 0], part["can_swap"][:, 0] = phase, can_swap
        part["lives"][:, 0] = progress.lives[rows]
        part["hand"][:] = held = _counted(hidden.hands[rows, seat], encoding.draw)
        part["hand_sizes"][:] = np.roll(sizes, -seat, axis=1)
        counts = trails.cards_played[rows, None].astype(np.int16)
        played = np.arange(setup.most_turns, dtype=np.int16) < counts
        np.add(trails.cards.take(rows, 0), played, out=part["cards"], dtype=np.int32)
        part["accepted"][:] = trails.accepted.take(rows, 0)
        guess, guesser = log.guess.take(rows, 0), log.seat.take(rows, 0)
        heard = guess != NONE
        if not setup.house_rules.public_guesses:
            heard &= guesser == seat
        part["guesses"][:] = self._shown_guesses().take((guess + 1) * heard)
        part["guessers"][:] = (guesser - seat + 1 + (guesser < seat) * np.int8(setup.seats)) * heard
        part["feedback"][:] = (log.feedback.take(rows, 0) + 1) * heard

        mask = np.empty((len(rows), actions), np.int8)
        mask[:] = ((phase == FINAL) | ((phase == ACT) & (holding | setup.last_card_guess)))[:, None]
        mask[:, : encoding.draw] = (held > 0) & (phase == PLAY)[:, None]
        mask[:, encoding.draw] = phase != PLAY  # also once it is over: a policy can't sample an empty mask
        mask[:, encoding.swap] = can_swap & (phase == ACT)
        return numbers, mask

    def _shown_guesses(self) -> Array:
        if new := self.batch.guesses[len(self._shown) - 1 :]:
            shown = [self.encoding.place_of(guess) + 1 for guess in new]
            self._shown = np.append(self._shown, np.array(shown, np.int32))
        return self._shown


def _counted(hands: Array, cards: int) -> Array:
    """[i, card] how many copies of each card the [i, place] hands hold."""
    bins = hands + 1 + np.arange(len(hands))[:, None] * (cards + 1)  # each hand's first bin takes its gaps
    return np.bincount(bins.ravel(), minlength=len(hands) * (cards + 1)).reshape(-1, cards + 1)[:, 1:]


class SolverVectorEnv(VectorEnv):
    """The environment that `vector_env` returns. A turn is two steps: a card, then an action."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(self, num_envs: int, seating: Seating, parts: Sequence[Rule]) -> None:
        self.num_envs, self._seating = num_envs, seating
        self.encoding = encoding = seating.encoding
        self.parts, self.forms, self.build = tuple(parts), FORMS, encoding.actions
        self._moves = encoding.actions + bool(parts)
        self._choices = np.array([self._moves, len(FORMS), *[len(parts)] * 3] if parts else [self._moves])
        seen = {
            "observation": spaces.Box(0, encoding.highest, dtype=np.int32),
            "action_mask": spaces.Box(0, 1, (self._moves,), np.int8),
        }
        self._recipes = np.zeros((num_envs, encoding.setup.most_turns, RECIPE), np.int32)
        if parts:
            highest = np.broadcast_to(self._choices[1:], self._recipes.shape[1:])
            seen["built"] = spaces.Box(0, highest, dtype=np.int32)
        self.single_observation_space = spaces.Dict(**seen)  # type: ignore[arg-type]
        self.single_action_space = (
            spaces.MultiDiscrete(self._choices) if parts else spaces.Discrete(self._moves)
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self._all = np.arange(num_envs)
        self._seeds = np.array([entropy.randbits(63) for _ in range(num_envs)])  # these five are [env]
        self._rounds = np.full(num_envs, -1)
        self._dealing = np.zeros(num_envs, np.int64)  # which of `_deals` holds its episode
        self._rows = np.zeros(num_envs, np.int64)
        self._ended = np.zeros(num_envs, bool)  # and the learner has been told
        self._deals: dict[int, Episodes] = {}
        self._first_rounds, self._ahead = self._rounds, 0  # the newest deals: each env's first, and how many
        self._mask: Array | None = None

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment `i` deals round 0 of `seed + i`, or of `seed[i]`; without a seed, its next round.

        `options={"rule": ...}` sets the secret of these episodes alone.
        """
        rule = chosen_rule(options, self.encoding.setup.deck)
        for env, own in enumerate(self._seed_each(seed)):
            if own is not None:
                self._seeds[env], self._rounds[env] = own, -1
        if seed is not None:
            super().reset(seed=int(self._seeds[0]))
        self._deal(DEALT_AHEAD if rule is None else 1, rule)
        self._begin(self._all)
        self._ended[:] = False
        return self._observe(), {}

    @seldom_collecting()
    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """One move in each episode. Where the last step ended one, the next is dealt and the move ignored."""
        chosen, restarting = self._checked(actions), self._ended
        built = self._built(chosen)  # may be refused, so before anything moves
        self._mask = None  # an agent that fails leaves the episodes half moved
        for deals, envs, rows in self._grouped(self._all[~restarting]):
            builders = envs[chosen[envs, 0] == self.build]
            self._note_recipes(deals, builders, chosen[builders, 1:])
            deals.move(rows, chosen[envs, 0], [built[env] for env in builders.tolist()])
        if restarting.any():
            self._begin(self._all[restarting])
        observation = self._observe()
        self._ended = (self.encoding.parts(observation["observation"])["phase"][:, 0] == OVER) & ~restarting
        rewards, infos = self._outcomes()
        return observation, rewards, self._ended.copy(), np.zeros(self.num_envs, bool), infos

    def _seed_each(self, seed: Any) -> list[int | None]:
        if seed is None:
            return []
        if not isinstance(seed, list | tuple | np.ndarray):
            return [(checked_seed(seed) + env) % 2**63 for env in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError.of("pettingzoo.one_seed_each", envs=self.num_envs, given=len(seed))
        return [None if own is None else checked_seed(own) for own in seed]

    def _deal(self, ahead: int, rule: Rule | None = None) -> None:
        """Deal every environment's next episodes. What is left unplayed of earlier deals is dealt again."""
        self._first_rounds, self._ahead = self._rounds + 1, ahead
        rounds = (self._first_rounds[:, None] + np.arange(ahead)).ravel()
        deals = Episodes(self._seating, np.repeat(self._seeds, ahead), rounds, rule)
        self._deals[max(self._deals, default=0) + 1] = deals

    def _begin(self, envs: Array) -> None:
        if (self._rounds[envs] + 1 - self._first_rounds[envs]).max() >= self._ahead:
            self._deal(DEALT_AHEAD)
        self._rounds[envs] += 1
        self._dealing[envs] = newest = max(self._deals)
        self._rows[envs] = envs * self._ahead + self._rounds[envs] - self._first_rounds[envs]
        self._recipes[envs] = 0
        self._deals = {key: deals for key, deals in self._deals.items() if key in self._dealing}
        self._deals[newest].let_others_move(self._rows[envs])

    def _grouped(self, envs: Array) -> Iterator[tuple[Episodes, Array, Array]]:
        """Each batch in which some of `envs` are playing, those environments, and their rows."""
        for key, deals in self._deals.items():
            if len(own := envs[self._dealing[envs] == key]):
                yield deals, own, self._rows[own]

    def _checked(self, actions: Any) -> Array:
        """[env, choice] the actions, if every one that counts is allowed."""
        if self._mask is None:
            raise InputError.of("pettingzoo.reset_first")
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.zeros(0)
        if given.shape != self.action_space.shape or given.dtype.kind not in "iu":
            raise InputError.of("pettingzoo.not_actions", shape=str(self.action_space.shape))
        chosen = given.astype(np.int64).reshape(self.num_envs, -1)
        chosen[self._ended] = 0
        for env in np.flatnonzero(((chosen < 0) | (chosen >= self._choices)).any(axis=1)):
            raise InputError.of("pettingzoo.outside_space", action=given[env].tolist(), env=int(env))
        for env in np.flatnonzero((self._mask[self._all, chosen[:, 0]] == 0) & ~self._ended):
            raise InputError.of("pettingzoo.masked_in", action=int(chosen[env, 0]), env=int(env))
        return chosen

    def _built(self, chosen: Array) -> dict[int, Rule]:
        envs = np.flatnonzero(chosen[:, 0] == self.build)
        recipes = zip(envs.tolist(), chosen[envs, 1:].tolist(), strict=True)
        return {
            env: built_rule(form, *(self.parts[place] for place in places[: PARTS_USED[form]]))
            for env, (form, *places) in recipes
        }

    def _note_recipes(self, deals: Episodes, envs: Array, recipes: Array) -> None:
        if len(envs):
            batch, rows = deals.batch, self._rows[envs]
            turns = batch.log.turns[rows] - (batch.progress.phase[rows] != FINAL)
            used = np.arange(RECIPE) <= np.array(PARTS_USED)[recipes[:, :1]]
            self._recipes[envs, turns] = (recipes + 1) * used

    def _observe(self) -> Observation:
        numbers = np.empty((self.num_envs, len(self.encoding.highest)), np.int32)
        self._mask = np.empty((self.num_envs, self._moves), np.int8)
        for deals, envs, rows in self._grouped(self._all):
            numbers[envs], self._mask[envs] = deals.observe(rows, self._moves)
        observation = {"observation": numbers, "action_mask": self._mask.copy()}
        return observation | ({"built": self._recipes.copy()} if self.parts else {})

    def _outcomes(self) -> tuple[Array, dict[str, Any]]:
        rewards = np.zeros(self.num_envs)
        if not self._ended.any():
            return rewards, {}
        info = {
            name: np.full(self.num_envs, None if kind is object else 0, kind) for name, kind in INFO.items()
        }
        for deals, envs, rows in self._grouped(self._all[self._ended]):
            batch, ends = deals.batch, deals.batch.progress.end[rows]
            winners = np.where(ends == SOLVED, batch.progress.seat[rows], -1)
            rewards[envs] = solvers_reward(batch, rows) * (winners == deals.seat)
            info["rule"][envs] = [batch.secrets[secret].text for secret in batch.secret_of[rows].tolist()]
            info["end"][envs] = np.array(ENDS, object)[ends]
            info["solved"][envs], info["winner"][envs] = ends == SOLVED, winners
            info["cards"][envs] = batch.trails.cards_played[rows]
        return rewards, info | {f"_{name}": self._ended.copy() for name in INFO}


class SolverGymEnv(Env):
    """The environment that `gym_env` returns: a vector of one, in which a masked action forfeits the move."""

    def __init__(self, envs: SolverVectorEnv) -> None:
        self._envs, self._playing = envs, False
        self.encoding, self.parts, self.forms, self.build = envs.encoding, envs.parts, envs.forms, envs.build
        self.observation_space, self.action_space = envs.single_observation_space, envs.single_action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observation, dict[str, Any]]:
        observations, _ = self._envs.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        self._playing = True
        return {name: values[0] for name, values in observations.items()}, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise InputError.of("pettingzoo.reset_first")
        if not self.action_space.contains(action):
            raise InputError.of("pettingzoo.outside_space", action=action, env=0)
        chosen, mask, draw = np.array([action]), self.action_masks(), self.encoding.draw
        if forfeit := not mask[chosen.flat[0]]:
            chosen.flat[0] = draw if mask[draw] else self.np_random.choice(np.flatnonzero(mask[:draw]))
        observations, rewards, ended, _, infos = self._envs.step(chosen)
        info = {name: infos[name].item() for name in INFO if ended[0]} | {"forfeit": forfeit}
        observation, self._playing = {name: values[0] for name, values in observations.items()}, not ended[0]
        return observation, rewards.item(), ended.item(), False, info

    def action_masks(self) -> Array:
        """[choice] which moves are allowed; with `parts`, followed by every form and part."""
        if self._envs._mask is None:
            raise InputError.of("pettingzoo.reset_first")
        return np.append(self._envs._mask[0] > 0, np.ones(self._envs._choices[1:].sum(), bool))
