"""`Topic`: the lesson that teaches an exercise, or an instructor's custom topic."""

import math
from enum import Enum
from functools import cache

from autograder.lesson_order import get_lesson_index, get_lesson_number

_CUSTOM_PREFIX = "own:"


class Topic(Enum):
    """The subject of an exercise or a step. Feedback refers to it, and reports group by it.

    Each member is one lesson. Any parameter that takes a topic also takes a custom title.

    Attributes
    ----------
    lesson : str
        The lesson's file name without its extension, or "" for a custom topic.
    title : str
        The title that learners see.

    Examples
    --------
    >>> from autograder.marking.topics import Topic
    >>> Topic.KMEANS.heading
    'Lesson 2, K-means by hand'
    """

    START = "00_start_here", "Start here"
    SCALING = "01_scale_and_distance", "Scale and distance"
    KMEANS = "02_kmeans_by_hand", "K-means by hand"
    MEAN = "03_why_the_mean", "Why the mean"
    NEW_PROFILES = "04_new_profiles_and_ties", "New profiles and ties"
    CENTERS = "05_what_a_center_says", "What a center says"
    PREDICTORS = "06_clusters_as_predictors", "Clusters as predictors"
    STARTS = "07_starts_and_local_optima", "Starts and local optima"
    CHOOSING_K = "08_choosing_k", "Choosing K and reading output"
    HIERARCHICAL = "09_hierarchical_clustering", "Hierarchical clustering"
    COMPONENTS = "14_principal_components", "Principal components"
    READING_COMPONENTS = "15_reading_components", "Reading and using components"
    PORTFOLIOS = "12_case_study", "Case study"

    def __init__(self, lesson: str, title: str) -> None:
        self.lesson = lesson
        self.title = title

    @staticmethod
    @cache
    def own(title: str) -> Topic:
        """Return the custom topic with a title.

        Parameters
        ----------
        title : str
            The title. The topic's `name` includes it, so stored marks do not need the exercise.

        Returns
        -------
        Topic
            A topic that has no lesson. The same title always gives the same object.

        Examples
        --------
        >>> from autograder.marking.topics import Topic
        >>> Topic.own("Credibility").name
        'own:Credibility'
        """
        topic = object.__new__(Topic)
        topic._name_, topic._value_ = _CUSTOM_PREFIX + title, ("", title)
        topic.lesson, topic.title = topic._value_
        return topic

    @staticmethod
    def of(topic: Topic | str) -> Topic:
        """Convert a `topic` argument to a `Topic`.

        Parameters
        ----------
        topic : Topic or str
            A topic, or the title of a custom one.

        Returns
        -------
        Topic
            `topic` itself, or the custom topic with that title.

        Raises
        ------
        ValueError
            If `topic` is neither a `Topic` nor a non-blank string.

        Examples
        --------
        >>> from autograder.marking.topics import Topic
        >>> Topic.of("Credibility").title
        'Credibility'
        """
        if isinstance(topic, Topic):
            return topic
        if not isinstance(topic, str) or not topic.strip():
            raise ValueError(f"topic must be a Topic or a non-blank title; got {topic!r}.")
        return Topic.own(topic.strip())

    @staticmethod
    def named(name: str) -> Topic:
        """Look up a topic by its stored name.

        Parameters
        ----------
        name : str
            The `name` of a member or of a custom topic.

        Returns
        -------
        Topic
            The topic.

        Raises
        ------
        KeyError
            If `name` is not a topic's name.

        Examples
        --------
        >>> from autograder.marking.topics import Topic
        >>> Topic.named("KMEANS") is Topic.KMEANS
        True
        """
        if name.startswith(_CUSTOM_PREFIX):
            return Topic.own(name.removeprefix(_CUSTOM_PREFIX))
        return Topic[name]

    @property
    def number(self) -> int:
        return get_lesson_number(self.lesson)

    @property
    def order(self) -> tuple[float, str]:
        """The sort key for teaching order, which differs from the order of lesson numbers."""
        return get_lesson_index(self.lesson) if self.lesson else math.inf, self.title

    @property
    def heading(self) -> str:
        return f"Lesson {self.number}, {self.title}" if self.lesson else self.title

    @property
    def reference(self) -> str:
        """The phrase by which feedback refers to the topic."""
        if not self.lesson:
            return f"your course's material on {self.title}"
        return f"lesson {self.number}, {self.title}"
