"""What may be believed at each table of a batch: the public face of inference."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..cards.notation import read_cards
from ..game.views import BatchView, Table, View, typed_table
from ..prior.grammar import Grammar, Prior
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.jit import Array
from .arithmetic import Arithmetic
from .calibration import Calibrator, fitted_weights
from .effort import CALIBRATORS, CAREFUL, QUICK, Effort
from .evidence import Evidence
from .library import library_of
from .posterior import MOST_BITS, Hypothesis, Leaders, Posterior
from .proposers import Proposals, Proposer
from .survivors import accept_chances

SHOWN_TO_PROPOSERS = 5


class Belief:
    """Weighs hypotheses by the cards, guesses and feedback on a table. It reads nothing else.

    Agents get one from `Belief.of(view)`. Asking about a round may deepen its search, so whether an agent
    asks must depend on that round alone. `effort` multiplies the work of searching. `proposers` replace the
    standard one behind the enumerator. `slip_rate` is by default the table's.
    """

    def __init__(
        self,
        table: Table,
        *,
        feedback: bool = True,
        effort: Effort | float | None = None,
        prior: Prior | None = None,
        proposers: Sequence[Proposer] | None = None,
        slip_rate: float | None = None,
    ) -> None:
        setup = table.setup
        if not isinstance(effort, Effort):
            cheap_guesses = feedback and setup.traits.race and setup.house_rules.public_guesses
            effort = (QUICK if cheap_guesses else CAREFUL).times(1 if effort is None else effort)
        if slip_rate is None:
            slip_rate = setup.house_rules.slip_rate
        _check_options(prior, proposers, slip_rate)
        if slip_rate:
            effort = effort._replace(slipping_bits=MOST_BITS)
        # A prior that is no grammar has no list of conditions, so it reweighs what the standard one finds.
        grammar = prior if isinstance(prior, Grammar) else Grammar()
        reweighs = prior is not None and type(prior).bits is not Grammar.bits
        if proposers is None:
            proposers = [Arithmetic(grammar.weights, effort.terms, effort.caution, effort.first_card)]
        self._options: dict[str, Any] = {"feedback": feedback, "effort": effort, "slip_rate": slip_rate}
        self._options |= {"prior": prior, "proposers": proposers}
        evidence = Evidence(table, library_of(setup.deck, grammar.weights), feedback, slip_rate)
        self._checked = table.checked_rows
        self.posterior, self._cards = Posterior(evidence, effort), len(setup.deck.cards)
        self.prior, self._reweighs = prior or grammar, reweighs
        self._proposals = Proposals(self.posterior, self.prior, proposers, reweighs)
        # More guesses are right where they need only agree from the trail on.
        fitted = fitted_weights("from_trail" if setup.guess_from_trail else CALIBRATORS[effort.calibrator])
        self._calibrator = Calibrator(fitted, slip_rate)

    @classmethod
    def of(cls, view: BatchView, *, feedback: bool = True, **options: Any) -> "Belief":
        """The belief at the view's table, shared by every seat that has the same evidence and options."""
        given = {name: value for name, value in sorted(options.items()) if value is not None}
        key = cls, feedback, *((name, _identity(value)) for name, value in given.items())
        if key not in view.table.shared:
            view.table.shared[key] = cls(view.table, feedback=feedback, **given)
        return view.table.shared[key]

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the chance that each card would follow the secret next in each of `rows`."""
        rows, chances = self._checked(rows), np.empty((len(rows), self._cards), np.float32)
        self.update(rows, 0)
        accept_chances(self.posterior.held, rows, np.empty(64, np.float32), chances)
        return chances

    def leaders(self, rows: Array) -> Leaders:
        """The likeliest behaviour in each of `rows` that no guess has refuted."""
        rows, posterior, held = self._checked(rows), self.posterior, self.posterior.held
        classes = self.update(rows, 1)
        best, (chances, _) = classes["simplest"][:, 0], self._shares(rows, classes)
        records, behaviours = held.records[rows, best], held.each["behaviour"][rows, best]
        accepts = held.accepts[rows, best] * (best >= 0)[:, None]
        return Leaders(
            chances[:, 0], accepts, self._cards, lambda at: posterior.rules(records[at], behaviours[at])
        )

    def hypotheses(self, row: int, count: int = 5) -> list[Hypothesis]:
        """The `count` likeliest behaviours in one round."""
        rows = self._checked([row])
        return self._listed(rows[0], self.update(rows, count)) if count else []

    def unknown(self, rows: Array) -> Array:
        """[i] the chance that the secret is no rule that has been thought of."""
        rows = self._checked(rows)
        return self._shares(rows, self.update(rows, 2))[1]

    def supposing(self, row: int, card: Card | str, accepted: bool = True) -> "Belief":
        """The belief if that card were played next, and so judged. Its only round is row 0."""
        table, (row,) = self.posterior.table, self._checked([row])
        layout, deck = table.layout(row), table.setup.deck
        longer = Layout((*layout.cards, *read_cards([card], deck)), (*layout.accepted, bool(accepted)), deck)
        supposed = Belief(typed_table(table.setup, [longer], [table.heard(row)]), **self._options)
        supposed._proposals.proposed[0] = dict(self._proposals.proposed.get(row, {}))
        return supposed

    def behaviours(self, rows: Array, count: int) -> Array:
        """[i, rank] the fingerprints of the likeliest behaviours; 0 past the last."""
        rows = self._checked(rows)
        best = self.update(rows, count)["simplest"]
        return np.where(best >= 0, self.posterior.held.each["behaviour"][rows[:, None], best], 0)

    def weights(self, row: int) -> Array:
        """[hypothesis] prior times likelihood of each that survives in one round."""
        self.update(self._checked([row]), 0)
        return self.posterior.survivors(row)[0]["weight"].astype(float)

    def survivors(self, row: int) -> list[Rule]:
        """[hypothesis] those hypotheses themselves, each wording on its own."""
        self.update(self._checked([row]), 0)
        return self.posterior.rules(self.posterior.survivors(row)[1])

    def costs(self, rows: Array) -> tuple[Array, Array]:
        """[i, survivor] minus the logarithm of prior times likelihood, and of the prior alone, in bits.

        The first is infinite past the last survivor. Call `update` first.
        """
        held = self.posterior.held
        each, alive = held.each[rows], np.arange(held.each.shape[1]) < held.rounds["size"][rows, None]
        with np.errstate(divide="ignore"):
            costs = -np.log2(np.where(alive, each["weight"], 0), dtype=float)
        bits = np.where(alive, each["bits"], 0).astype(float)
        if self._reweighs and alive.any():  # the posterior keeps only the prior's ratios
            priced = list(map(self._proposals.bits, self.posterior.rules(held.records[rows][alive])))
            costs[alive], bits[alive] = costs[alive] - bits[alive] + priced, priced
        return costs, bits

    def update(self, rows: Array, count: int) -> Array:
        """Take in what is new, and return the [i, rank] leading classes."""
        classes = self.posterior.update(rows, count)
        if len(changed := self._proposals.give(rows, self._so_far)):
            classes[changed] = self.posterior.update(rows[changed], count, searching=False)
        return classes

    def _so_far(self, row: int) -> list[Hypothesis]:
        return self._listed(row, self.posterior.update(np.array([row]), SHOWN_TO_PROPOSERS, searching=False))

    def _shares(self, rows: Array, classes: Array) -> tuple[Array, Array]:
        return self._calibrator.shares(*self.posterior.features(rows, classes))

    def _listed(self, row: int, classes: Array) -> list[Hypothesis]:
        (best,), ((chances,), _) = classes["simplest"], self._shares(np.array([row], np.int64), classes)
        rules = self.posterior.rules(self.posterior.held.records[row, best[best >= 0]])
        return [Hypothesis(rule, chance) for rule, chance in zip(rules, chances.tolist(), strict=False)]


def _check_options(prior: object, proposers: object, slip_rate: float) -> None:
    if not isinstance(prior, Prior | None):
        raise InputError.of("hypotheses.not_a_prior", given=repr(prior))
    if proposers is not None and not (
        isinstance(proposers, Sequence) and all(isinstance(one, Proposer) for one in proposers)
    ):
        raise InputError.of("hypotheses.not_proposers", given=repr(proposers))
    if not 0 <= slip_rate <= 1:
        raise InputError.of("hypotheses.bad_slip_rate", given=slip_rate)


def _identity(option: object) -> object:
    if isinstance(option, list | tuple):
        return tuple(map(_identity, option))
    return option if isinstance(option, int | float | str) else id(option)


def likeliest_rules(view: View, count: int = 5) -> list[Hypothesis]:
    """The `count` likeliest behaviours that fit what a simple investigator sees."""
    return Belief(typed_table(view.setup, [view.layout], [view.guesses]), effort=CAREFUL).hypotheses(0, count)
