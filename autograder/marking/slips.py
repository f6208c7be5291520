"""`Slip`, a named mistake, and the two that every nearest-center step recognizes.

`autograder.bank.slips` declares the other built-in slips.
"""

from dataclasses import dataclass, field, replace
from typing import Self

from autograder.marking.topics import Topic

_INHERITED_TOPIC = Topic.own("this step")


@dataclass(frozen=True)
class Slip:
    """A named mistake that feedback recognizes. Slips with the same `id` are equal.

    Parameters
    ----------
    id : str
        The identifier. Progress files and marks store it, so it must not change.
    name : str
        A few words, for lists of the most frequent slips.
    explanation : str
        What went wrong and what to do instead, without the answer.
    topic : Topic or str, optional
        The topic that feedback refers to. By default, the step's.
    step : str, default=""
        The name of the step in which the slip was made. `Ask` sets it.

    Examples
    --------
    >>> from autograder.marking.exercise import exercise
    >>> from autograder.marking.slips import Slip
    >>> SUMMED = Slip("summed", "Gave the sum", "That is the sum.")
    >>> @exercise("mean", "A mean", "Means")
    ... def mean(ask):
    ...     ask.numbers("mean", 5, label="Mean", hint="Halve.", working="10/2", slips={SUMMED: 10})
    >>> mean.question().check(mean=10).steps["mean"].message
    "That is the sum. See your course's material on Means."
    """

    id: str
    name: str = field(compare=False)
    explanation: str = field(compare=False)
    topic: Topic = field(default=_INHERITED_TOPIC, compare=False)
    step: str = field(default="", compare=False)

    def worded(self, explanation: str) -> Self:
        """Return the same slip with another explanation.

        Parameters
        ----------
        explanation : str
            The explanation, in the terms of one step.

        Returns
        -------
        Slip
            A copy, which is equal to this slip.

        Examples
        --------
        >>> from autograder.marking.slips import Slip
        >>> summed = Slip("summed", "Gave the sum", "That is the sum.")
        >>> summed.worded("That is the total age.") == summed
        True
        """
        return replace(self, explanation=explanation)

    def bind_to_step(self, step: str, topic: Topic) -> Self:
        """Return a copy for the step named `step`, with `topic` unless the slip has its own."""
        return replace(
            self, step=step, topic=topic if self.topic is _INHERITED_TOPIC else Topic.of(self.topic)
        )

    @property
    def message(self) -> str:
        """The feedback: the explanation, followed by a reference to the topic."""
        return f"{self.explanation} See {self.topic.reference}."


FARTHEST_CENTER = Slip(
    "farthest-center",
    "Chose the farthest center",
    "You went by the farthest center. The nearest is the one at the smallest squared distance.",
)
ONE_CENTER_IN_A_TIE = Slip(
    "one-center-in-a-tie",
    "Named one center in a tie",
    "Compare the squared distances again. When the smallest is shared, distance cannot choose a "
    "center. A stated rule has to, or two analysts could put the same risk in different clusters.",
    Topic.NEW_PROFILES,
)
