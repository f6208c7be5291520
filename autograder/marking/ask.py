"""`Ask`, on which an exercise's function records its prompt and steps.

Each step method returns the value that later steps should use: the key, or the learner's own value
during marking. An exercise therefore needs no extra code for follow-through.
"""

import hashlib
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from autograder.marking import steps
from autograder.marking.function_step import FunctionStep
from autograder.marking.rounding import Route, to_floats
from autograder.marking.slips import FARTHEST_CENTER, ONE_CENTER_IN_A_TIE, Slip
from autograder.marking.topics import Topic
from autograder.parser import fields
from autograder.parser.json_values import to_json_value
from riskclust import exact

Hints = str | Sequence[str]
Slips = Mapping[Slip, Any] | None
OrderOptions = Callable[[str, Sequence[str], Sequence[str]], Sequence[int] | None]
"""Maps a choice's name, option texts and `shuffle_keys` to each letter's option index, or None."""


@dataclass(frozen=True)
class Option:
    """One option of a multiple-choice step.

    Parameters
    ----------
    text : str
        The option, in Markdown. It must not be a single letter.
    why : str
        Why the option is right or wrong. A wrong option's reason is shown as feedback, so it
        should not name the right option.
    right : bool, default=False
        Whether the option is the key, or part of it.
    slip : Slip, optional
        The named mistake that selecting the option shows.
    accepted : bool, default=False
        Whether selecting the option loses no marks, although it is not the key.
    value : object, optional
        What `Ask.choice` returns when the option is selected.

    Examples
    --------
    >>> from autograder.marking.ask import Option
    >>> option = Option("The mean", "It minimizes the sum of squares.", right=True)
    >>> option.right, option.accepted
    (True, False)
    """

    text: str
    why: str
    right: bool = False
    slip: Slip | None = None
    accepted: bool = False
    value: Any = None


@dataclass(frozen=True)
class Figure:
    """A question's figure and its alternative text."""

    draw: Callable[[], Any]  # returns a `plot.Picture`; called only to show the question
    alt: str


class Ask:
    """Recorder of a question's prompt and steps.

    An exercise's function receives an `Ask` as its first argument, and need not create one.
    Compute each step from what the earlier steps return: during marking they return the
    learner's own values, so that an early mistake costs only its own step.

    Parameters
    ----------
    salt : str
        Text that seeds the order of shuffled options.
    topic : Topic
        The topic of each step that names none.
    adopt : callable, optional
        Takes each recorded step, and returns the value for later steps. By default, the key.
    order_options : callable, optional
        Returns the option order of a released paper, which overrides the shuffle.
    shuffle_by_text : bool, default=False
        Whether the shuffle hashes each option's text instead of its index.

    Examples
    --------
    >>> from autograder.marking.exercise import exercise
    >>> @exercise("variance", "A variance", "Spread")
    ... def variance(ask):
    ...     ask.prompt("Two claims cost 2 and 8.")
    ...     mean = ask.numbers("mean", 5, label="Mean", hint="Add, and halve.", working="10/2")
    ...     squares = (2 - mean) ** 2 + (8 - mean) ** 2
    ...     ask.numbers("ss", squares, label="Sum of squares", hint="Square.", working="9 + 9")
    >>> variance.question().key
    {'mean': 5, 'ss': 18}
    """

    def __init__(
        self,
        salt: str,
        topic: Topic,
        adopt: Callable[[steps.Step], Any] | None = None,
        order_options: OrderOptions | None = None,
        shuffle_by_text: bool = False,
    ) -> None:
        self._salt = salt
        self._order_options = order_options
        self._shuffle_by_text = shuffle_by_text
        self._adopt = adopt
        self._adopted_values: dict[str, Any] = {}
        self.topic = topic
        self.text = ""
        self.picture: Figure | None = None
        self.steps: dict[str, steps.Step] = {}
        self.meets_requirements = True

    def prompt(self, *paragraphs: str) -> None:
        """Append paragraphs to the question's text.

        Parameters
        ----------
        *paragraphs : str
            Markdown, with TeX between dollar signs.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("ages", "Ages", "Means", book={"age": 30})
        ... def ages(ask, age):
        ...     ask.prompt(f"A driver is {age} years old.")
        >>> ages.question().prompt
        'A driver is 30 years old.'
        """
        self.text = "\n\n".join([self.text, *paragraphs]).strip()

    def figure(self, draw: Callable[[], Any], *, alt: str) -> None:
        """Set the question's figure.

        Parameters
        ----------
        draw : callable
            Takes no arguments, and returns a sketch or a picture from `riskclust.display.plot`.
            It is called only when the question is displayed.
        alt : str
            Alternative text, for a learner who cannot see the figure.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> def draw_drivers():
        ...     from riskclust.display import plot  # imported here, so marking never loads it
        ...
        ...     return plot.clusters([[20, 9], [55, 4]], [0, 1])
        >>> @exercise("drivers", "Drivers", "Plots")
        ... def drivers(ask):
        ...     ask.figure(draw_drivers, alt="Two drivers, at (20, 9) and (55, 4).")
        >>> drivers.question().figure.alt
        'Two drivers, at (20, 9) and (55, 4).'
        """
        self.picture = Figure(draw, alt)

    def require(self, condition: object) -> None:
        """Reject the drawn givens unless a condition holds. Marking is not affected.

        Parameters
        ----------
        condition : bool
            If false, the exercise's `draw` is called again.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("even", "Even", "Means", draw=lambda rng: {"n": rng.randint(1, 9)})
        ... def even(ask, n):
        ...     ask.require(n % 2 == 0)
        >>> even.question(seed=1).givens["n"] % 2
        0
        """
        self.meets_requirements = self.meets_requirements and bool(condition)

    def slip_in(self, name: str) -> Slip | None:
        """Return the slip that the learner made in an earlier step.

        Use it when a slip changes the method of later steps, as the wrong linkage does.

        Parameters
        ----------
        name : str
            The earlier step's name.

        Returns
        -------
        Slip or None
            None if the step is correct, blank or wrong in another way, and when computing the key.

        Raises
        ------
        KeyError
            If no earlier step has that name.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> from autograder.marking.slips import Slip
        >>> SINGLE = Slip("single", "Used single linkage", "That is the smallest distance.")
        >>> @exercise("tree", "A tree", "Linkage")
        ... def tree(ask):
        ...     text = {"label": "Height", "hint": "Use the largest.", "working": "See the table."}
        ...     ask.numbers("first", 5, slips={SINGLE: 2}, **text)
        ...     ask.numbers("second", 4 if ask.slip_in("first") == SINGLE else 9, **text)
        >>> print(tree.question().check(first=2, second=4).steps["second"].outcome)
        carried
        """
        step, value = self.steps[name], self._adopted_values[name]
        return None if value is step.value or step.is_correct(value) else step.find_slip(value)

    def numbers(
        self,
        name: str,
        value: Any,
        *,
        label: str,
        hint: Hints,
        working: str,
        slips: Slips = None,
        points: int = 1,
        places: int = 2,
        rows: Iterable[str] = (),
        columns: Iterable[str] = (),
        percent: bool = False,
        units: str | Sequence[str] = (),
        tolerance: float = 0,
        also: Iterable[Any] = (),
        either_sign: bool = False,
        rounding: Route | Sequence[Route] = (),
        rounding_places: int | None = None,
        topic: Topic | str | None = None,
    ) -> Any:
        """Record a step that asks for one number, a row of numbers or a table.

        Parameters
        ----------
        name : str
            The step's name: a Python identifier that is unique in the exercise.
        value : number or array-like
            The key.
        label : str
            What is asked for, in Markdown. It may end with the unit, as ", in UNIT".
        hint : str or sequence of str
            Hints in Markdown, the least revealing first.
        working : str
            The worked solution, in Markdown.
        slips : dict, optional
            Maps each `Slip` to the value that it gives, which has the shape of `value`.
        points : int, default=1
            The step's maximum score.
        places : int, default=2
            Decimal places. An answer is correct within half a unit of the last one.
        rows : iterable of str, default=()
            The row names of a table.
        columns : iterable of str, default=()
            The column names of a table, or the names of a row's entries.
        percent : bool, default=False
            Whether every value is in percent: 8.77 for 8.77%.
        units : str or sequence of str, default=()
            The unit, or one for each column, if `label` states none.
        tolerance : float, default=0
            Relative error that is accepted in each entry: 0.01 for 1%.
        also : iterable, default=()
            Other accepted values, each with the shape of `value`.
        either_sign : bool, default=False
            Whether `-value` is correct too. Later steps must use the sign that was submitted.
        rounding : callable or sequence of callable, default=()
            Computes the value, passing each intermediate value through the function that it
            receives. Any result of rounding those values is accepted.
        rounding_places : int, optional
            Decimal places of the intermediate values. By default, `places`.
        topic : Topic or str, optional
            The topic that feedback refers to. By default, the exercise's.

        Returns
        -------
        sympy number or numpy.ndarray
            The exact value for later steps: the key, or the learner's value during marking.

        Raises
        ------
        ValueError
            If `name` is invalid, if `rows`, `columns`, `slips`, `also` or `units` do not fit the
            shape of `value`, if `tolerance` is outside [0, 1), or if `percent` is true and
            `value` appears to be a proportion.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("mean-age", "A mean", "Means", book={"ages": [22, 30, 48]})
        ... def mean_age(ask, ages):
        ...     ask.numbers("mean", ages.mean(), label="Mean age", hint="Add.", working="100/3")
        >>> [mean_age.question().check(mean=answer).score for answer in ("100/3", 33.33, 33)]
        [1, 1, 0]
        """
        value, alternatives = _to_exact(value), tuple(map(_to_exact, also))
        if either_sign:
            accepted_values = (value, *alternatives)
            alternatives = tuple(sign * x for x in accepted_values for sign in (1, -1))
        shape, rows, columns = np.shape(value), tuple(rows), tuple(columns)
        slips = {slip: _to_exact(slip_value) for slip, slip_value in (slips or {}).items()}
        _check_shapes(name, shape, rows, columns, slips, alternatives)
        if not 0 <= tolerance < 1:
            raise ValueError(
                f"Step {name!r}: tolerance must be in [0, 1), as 0.01 for 1%; got {tolerance!r}."
            )
        if percent and not self._adopt and _is_proportion(value, working):
            raise ValueError(
                f"Step {name!r}: with percent=True, value must be in percent (8.77 for 8.77%); got "
                f"{to_floats(value).tolist()}, which looks like a proportion. Multiply value by "
                "100 or, if it is intended, show it with a % sign in working."
            )
        unit_names = (units,) if isinstance(units, str) else tuple(units)
        if len(unit_names) not in (0, 1, len(columns)):
            raise ValueError(
                f"Step {name!r}: units must be one unit, or one for each of the {len(columns)} "
                f"columns; got {unit_names!r}."
            )
        field = fields.NumbersField(
            name=name,
            label=label,
            points=points,
            shape=shape,
            places=places,
            rows=rows,
            columns=columns,
            percent=percent,
            units=unit_names,
            either_sign=either_sign,
        )
        return self._record_step(
            steps.NumbersStep,
            field,
            value,
            hint,
            working,
            slips,
            topic,
            also=alternatives,
            either_sign=either_sign,
            tolerance=float(tolerance),
            routes=(rounding,) if callable(rounding) else tuple(rounding),
            rounding_places=rounding_places,
        )

    def nearest(
        self,
        name: str,
        sq_distances: Any,
        *,
        label: str = "Nearest center",
        slips: Slips = None,
        points: int = 1,
    ) -> frozenset[int]:
        """Record a step that asks which center is nearest. Its hint and solution are generated.

        A draw is rejected if the two smallest distances differ, but by 0.02 or less.

        Parameters
        ----------
        name : str
            The step's name: a Python identifier that is unique in the exercise.
        sq_distances : array-like
            The squared distance to each center.
        label : str, default="Nearest center"
            What is asked for, in Markdown.
        slips : dict, optional
            Maps each `Slip` to the squared distances that it gives.
        points : int, default=1
            The step's maximum score.

        Returns
        -------
        frozenset of int
            The nearest centers, numbered from 1, or the learner's answer during marking.

        Raises
        ------
        ValueError
            If `name` is invalid.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("assign", "Assign a risk", "Distance")
        ... def assign(ask):
        ...     ask.nearest("nearest", [9, 4, 16])
        >>> assign.question().check(nearest="center 2").score
        1
        """
        centers = _find_nearest_centers(sq_distances)
        is_tie = len(centers) > 1
        min_distance, second_distance = np.sort(to_floats(sq_distances))[:2]
        self.require(is_tie or second_distance - min_distance > 0.02)  # rounding must not tie them
        slip_centers = {
            slip: _find_nearest_centers(distances) for slip, distances in (slips or {}).items()
        }
        if is_tie:
            slip_centers[ONE_CENTER_IN_A_TIE] = frozenset([min(centers)])
            working = (
                f"Centers {' and '.join(map(str, sorted(centers)))} share the smallest squared "
                "distance, so this is a **tie**. Distance cannot decide it: state a rule, such as "
                "taking the lowest-numbered center."
            )
        else:
            farthest_centers = _find_nearest_centers([-distance for distance in sq_distances])
            slip_centers.setdefault(FARTHEST_CENTER, farthest_centers)
            working = f"The smallest squared distance is the one to **center {min(centers)}**."
        field = fields.NearestField(name=name, label=label, points=points, count=len(sq_distances))
        hint = "Compare the squared distances exactly. What does the smallest one tell you?"
        adopted = self._record_step(steps.NearestStep, field, centers, hint, working, slip_centers)
        return frozenset(adopted)

    def partition(
        self,
        name: str,
        labels: Any,
        *,
        label: str,
        rows: Iterable[str],
        count: int,
        hint: Hints,
        working: str,
        numbered: bool = True,
        equally_good: Iterable[Any] = (),
        slips: Slips = None,
        points: int = 1,
        topic: Topic | str | None = None,
    ) -> np.ndarray:
        """Record a step that asks for the cluster of each row.

        Parameters
        ----------
        name : str
            The step's name: a Python identifier that is unique in the exercise.
        labels : array-like of int
            The key: each row's cluster, numbered from 0. Learners number clusters from 1.
        label : str
            What is asked for, in Markdown.
        rows : iterable of str
            The row names.
        count : int
            The number of clusters.
        hint : str or sequence of str
            Hints in Markdown, the least revealing first.
        working : str
            The worked solution, in Markdown.
        numbered : bool, default=True
            Whether the prompt fixes the clusters' numbers. If false, any numbering is correct.
        equally_good : iterable of array-like, default=()
            Other accepted labels.
        slips : dict, optional
            Maps each `Slip` to the labels that it gives.
        points : int, default=1
            The step's maximum score.
        topic : Topic or str, optional
            The topic that feedback refers to. By default, the exercise's.

        Returns
        -------
        numpy.ndarray of int
            The labels for later steps, from 0: the key, or the learner's during marking.

        Raises
        ------
        ValueError
            If `name` is invalid.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("groups", "Two groups", "Distance")
        ... def groups(ask):
        ...     text = {"label": "Clusters", "hint": "Compare.", "working": "A is nearest to B."}
        ...     ask.partition("clusters", [0, 0, 1], rows="ABC", count=2, **text)
        >>> [groups.question().check(clusters=x).score for x in ("1, 1, 2", "AB | C", "A | BC")]
        [1, 1, 0]
        """
        field = fields.PartitionField(
            name=name,
            label=label,
            points=points,
            rows=tuple(rows),
            count=int(count),
            numbered=numbered,
        )
        value, alternatives = np.asarray(labels, dtype=int), tuple(equally_good)
        return np.asarray(
            self._record_step(
                steps.PartitionStep, field, value, hint, working, slips, topic, also=alternatives
            )
        )

    def choice(
        self,
        name: str,
        options: Iterable[Option],
        *,
        label: str,
        hint: Hints,
        working: str = "",
        several: bool = False,
        shuffle: bool = True,
        shuffle_keys: Sequence[str] = (),
        points: int = 1,
        topic: Topic | str | None = None,
    ) -> Any:
        """Record a multiple-choice step.

        Parameters
        ----------
        name : str
            The step's name: a Python identifier that is unique in the exercise.
        options : iterable of Option
            The options. Exactly one is `right`, or at least one if `several` is true.
        label : str
            What is asked for, in Markdown.
        hint : str or sequence of str
            Hints in Markdown, the least revealing first.
        working : str, default=""
            The worked solution, in Markdown. The reasons of the right and accepted options are
            appended to it. If it is empty, the solution gives every option's reason.
        several : bool, default=False
            Whether the learner selects every option that applies.
        shuffle : bool, default=True
            Whether to shuffle the options. The same givens always give the same order.
        shuffle_keys : sequence of str, default=()
            For a built-in exercise, the text to hash for each option instead of its index.
        points : int, default=1
            The step's maximum score.
        topic : Topic or str, optional
            The topic that feedback refers to. By default, the exercise's.

        Returns
        -------
        object or list
            The `value` of the right option, or of the selected one during marking. A list of
            values if `several` is true.

        Raises
        ------
        ValueError
            If `name` is invalid, if the number of right options is wrong, or if an option's text
            is repeated or is a single letter.

        Examples
        --------
        >>> from autograder.marking.ask import Option
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("center", "A center", "Means")
        ... def center(ask):
        ...     mean = Option("The mean", "It minimizes squared distances.", right=True)
        ...     median = Option("The median", "It minimizes absolute distances.")
        ...     ask.choice("best", [mean, median], label="Best center", hint="Try.", shuffle=False)
        >>> center.question().key
        {'best': 'A'}
        """
        declared = list(options)
        order = self._get_option_order(name, declared, shuffle, shuffle_keys)
        displayed = [declared[index] for index in order]
        right = frozenset(index for index, option in enumerate(displayed) if option.right)
        accepted = frozenset(index for index, option in enumerate(displayed) if option.accepted)
        accepted -= right
        texts = tuple(option.text for option in displayed)
        if not right or (len(right) > 1 and not several):
            raise ValueError(
                f"Step {name!r}: options must have {'at least' if several else 'exactly'} one "
                f"right option with several={several}; got {len(right)} right options. Use "
                "accepted=True for any other option that earns the marks."
            )
        if len(set(texts)) < len(texts) or any(len(t) == 1 and t.isalpha() for t in texts):
            raise ValueError(
                f"Step {name!r}: the texts of options must differ, and must not be single letters; "
                f"got {texts!r}."
            )
        field = fields.ChoiceField(
            name=name, label=label, points=points, options=texts, several=several
        )
        explanations = "\n".join(
            f"- **{letter}{_format_option_status(option)}.** {option.why}"
            for letter, option in zip(field.letters, displayed, strict=True)
            if _format_option_status(option) or not working
        )
        slips = {
            option.slip: frozenset(
                index for index, other in enumerate(displayed) if other.slip == option.slip
            )
            for option in displayed
            if option.slip and not (option.right or option.accepted)
        }
        working = f"{working}\n\n{explanations}".strip()
        reasons = tuple(option.why for option in displayed)
        selected = self._record_step(
            steps.ChoiceStep,
            field,
            right,
            hint,
            working,
            slips,
            topic,
            reasons=reasons,
            accepted=accepted,
            order=tuple(order),
        )
        values = [displayed[position].value for position in sorted(selected)]
        return values if several else values[0]

    def function(
        self,
        solution: Callable[..., Any],
        *,
        cases: Iterable[Sequence[Any]],
        label: str,
        hint: Hints,
        working: str = "",
        slips: Slips = None,
        points: int = 1,
        builds_on: Iterable[Callable[..., Any]] = (),
        allows: Iterable[str] = (),
    ) -> None:
        """Record a step that asks for a Python function, and is named after it.

        Parameters
        ----------
        solution : callable
            The reference function. The learner writes one with the same name and parameters, and
            its source is the worked solution.
        cases : iterable of sequence
            The positional arguments of each test call. Lists are passed as numpy arrays.
        label : str
            What is asked for, in Markdown.
        hint : str or sequence of str
            Hints in Markdown, the least revealing first.
        working : str, default=""
            Markdown to show above the source of `solution`.
        slips : dict, optional
            Maps each `Slip` to a function that makes it.
        points : int, default=1
            The step's maximum score.
        builds_on : iterable of callable, default=()
            Solutions of other exercises, whose answers the learner's function may call.
        allows : iterable of str, default=()
            Libraries, such as "scipy", that the learner may call although `solution` does not.

        Raises
        ------
        ValueError
            If the name of `solution` is another step's, or is not an identifier.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> def centroid(rows):
        ...     return rows.mean(axis=0)
        >>> @exercise("write-centroid", "A centroid", "Means")
        ... def write_centroid(ask):
        ...     cases = [([[1, 2], [3, 6]],)]
        ...     ask.function(centroid, cases=cases, label="The centroid", hint="Average.")
        >>> write_centroid.question().check(centroid=lambda rows: sum(rows) / len(rows)).score
        1
        """
        parameters = tuple(inspect.signature(solution).parameters)
        field = fields.FunctionField(
            name=solution.__name__, label=label, points=points, parameters=parameters
        )
        source = textwrap.dedent(inspect.getsource(solution))
        working = f"{working}\n\n```python\n{source}```".strip()
        json_cases = sorted(map(to_json_value, cases), key=lambda case: sum(map(np.size, case)))
        earlier_solutions = (
            step.value for step in self.steps.values() if isinstance(step, FunctionStep)
        )
        helpers = {helper.__name__: helper for helper in (*builds_on, *earlier_solutions)}
        self._record_step(
            FunctionStep,
            field,
            solution,
            hint,
            working,
            slips,
            cases=json_cases,
            helpers=helpers,
            allows=tuple(allows),
        )

    def written(
        self, name: str, *, label: str, hint: Hints, rubric: Sequence[str], model: str
    ) -> None:
        """Record a step that asks for a few sentences, which a person marks.

        Parameters
        ----------
        name : str
            The step's name: a Python identifier that is unique in the exercise.
        label : str
            What is asked for, in Markdown. It must ask for each criterion of `rubric`, because a
            released paper shows no hints.
        hint : str or sequence of str
            Hints in Markdown, the least revealing first.
        rubric : sequence of str
            The criteria, each worth one point.
        model : str
            A model answer.

        Raises
        ------
        ValueError
            If `name` is invalid.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> @exercise("why-scale", "Scaling", "Distance")
        ... def why_scale(ask):
        ...     ask.written(
        ...         "reason",
        ...         label="Why standardize the features?",
        ...         hint="Compare their units.",
        ...         rubric=["Says that large units dominate the distance."],
        ...         model="Otherwise the feature with the largest units dominates.",
        ...     )
        >>> print(why_scale.question().check(reason="Units differ.").steps["reason"].outcome)
        written
        """
        field = fields.WrittenField(name=name, label=label, points=len(rubric))
        criteria = "\n".join(f"- {criterion}" for criterion in rubric)
        working = f"A model answer: {model}\n\nOne mark for each of these:\n\n{criteria}"
        self._record_step(
            steps.WrittenStep, field, model, hint, working, None, rubric=tuple(rubric)
        )

    def _record_step(
        self,
        step_type: type[steps.Step],
        field: fields.Field,
        value: Any,
        hint: Hints,
        working: str,
        slips: Slips,
        topic: Topic | str | None = None,
        **attributes: Any,
    ) -> Any:
        """Record a step, and return the value that later steps use."""
        if field.name in self.steps or not field.name.isidentifier():
            raise ValueError(
                f"A step's name must be a unique Python identifier; got {field.name!r} after "
                f"{list(self.steps)}."
            )
        hints = (hint,) if isinstance(hint, str) else tuple(hint)
        topic = self.topic if topic is None else Topic.of(topic)
        bound_slips = {
            slip.bind_to_step(field.name, topic): slip_value
            for slip, slip_value in (slips or {}).items()
        }
        step = step_type(
            field=field,
            value=value,
            hints=hints,
            working=working,
            slips=bound_slips,
            topic=topic,
            **attributes,
        )
        self.steps[field.name] = step
        self._adopted_values[field.name] = self._adopt(step) if self._adopt else value
        return self._adopted_values[field.name]

    def _get_option_order(
        self, name: str, options: list[Option], shuffle: bool, shuffle_keys: Sequence[str]
    ) -> Sequence[int]:
        """Return the index in `options` of the option at each letter."""
        texts, indexes = [option.text for option in options], range(len(options))
        if self._order_options and (order := self._order_options(name, texts, shuffle_keys)):
            return order
        if not shuffle:
            return indexes
        shuffle_keys = texts if self._shuffle_by_text else shuffle_keys
        keys = [*shuffle_keys, *(f"{name}:{index}" for index in indexes[len(shuffle_keys) :])]
        return sorted(
            indexes, key=lambda i: hashlib.sha256(f"{self._salt}{keys[i]}".encode()).digest()
        )


def _check_shapes(
    name: str,
    shape: tuple[int, ...],
    rows: tuple[str, ...],
    columns: tuple[str, ...],
    slips: Mapping[Slip, Any],
    alternatives: tuple[Any, ...],
) -> None:
    """Raise `ValueError` unless the other arguments of `Ask.numbers` fit its value's `shape`."""
    if shape != tuple(len(names) for names in (rows, columns) if names):
        raise ValueError(
            f"Step {name!r}: rows and columns must name each axis of value, which has shape "
            f"{shape}; got rows={rows!r} and columns={columns!r}."
        )
    for parameter, values in (("slips", slips.values()), ("also", alternatives)):
        for value in values:
            if np.shape(value) != shape:
                raise ValueError(
                    f"Step {name!r}: each value in {parameter} must have the shape of value, "
                    f"{shape}; got shape {np.shape(value)}."
                )


def _to_exact(value: Any) -> Any:
    return value if isinstance(value, sp.Expr) else np.asarray(exact(value), dtype=object)[()]


def _is_proportion(value: Any, working: str) -> bool:
    """Return whether `value` appears to be a proportion, given the percentages in `working`."""
    working_percentages = re.findall(r"(\d*\.?\d+)(?:[\s$\\]|\\,)*%", working)
    magnitudes = abs(to_floats(value))

    def is_in_working(percentages: np.ndarray) -> bool:
        return any(
            (abs(percentages - float(text)) <= 0.501 / 10 ** len(text.partition(".")[2])).any()
            for text in working_percentages
            if float(text)
        )

    return bool(
        magnitudes.any()
        and not is_in_working(magnitudes)
        and (magnitudes.max() <= 1 or is_in_working(100 * magnitudes))
    )


def _format_option_status(option: Option) -> str:
    if option.right:
        return " is right"
    return " is accepted" if option.accepted else ""


def _find_nearest_centers(distances: Any) -> frozenset[int]:
    """Return the numbers, from 1, of the centers at the minimum distance."""
    min_distance = min(distances)
    return frozenset(
        number for number, distance in enumerate(distances, 1) if distance == min_distance
    )
