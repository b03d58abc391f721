"""The subjects by which `boundkit show` and the manual group the theorems."""

from collections.abc import Collection

from .theorem import Theorem

TOPICS = {
    "numbers": "The sample mean of numbers",
    "heavy": "Estimators of a mean under heavy tails",
    "lower": "Lower bounds for a mean, and tests between two laws",
    "vectors": "The sample mean of vectors",
    "bounded": "The sample mean of bounded vectors",
    "anytime": "The sample mean of vectors, at every n at once",
    "data": "The sample mean of vectors, from their data alone",
    "matrices": "The sample mean of matrices",
    "location": "The location of a known law",
    "score": "The score of a smoothed law",
}


def by_topic(theorems: Collection[Theorem]) -> dict[str, list[Theorem]]:
    """The theorems under the title of each subject, in order of their names."""
    groups: dict[str, list[Theorem]] = {title: [] for title in TOPICS.values()}
    for theorem in sorted(theorems, key=lambda theorem: theorem.name):
        groups[TOPICS[theorem.topic]].append(theorem)
    return groups
