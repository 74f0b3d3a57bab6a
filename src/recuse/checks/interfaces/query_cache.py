"""Remember what a check found for as long as the result gives the same answers to all that it asked.

Any file can break any other, so no key made in advance could say when that is out of date.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from recuse.checks.interfaces.project import Project
from recuse.core.memo import Memo, digest

T = TypeVar("T")
Question = tuple[Any, ...]  # the name of a method of `Project`, and its arguments

_OF_ONE_FILE = ("text", "outline", "namespaces_of")
_OF_MANY_FILES = ("declaring", "mentioning", "files", "namespaces")


class RecordingProject(Project):
    """Passes questions on to a project, and notes them. It has no `tree`, so no content is seen in another way."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.asked: dict[Question, None] = {}
        self.rules, self.paths = project.rules, project.paths
        self.folders, self.by_name = project.folders, project.by_name
        for method in (*_OF_ONE_FILE, *_OF_MANY_FILES):
            setattr(self, method, partial(self._ask, method))

    def _ask(self, method: str, *arguments: object) -> object:
        self.asked[method, *arguments] = None
        return getattr(self._project, method)(*arguments)


class QueryCache:
    def __init__(self, project: Project, memo: Memo) -> None:
        self._project = project
        self._memo = memo
        self._paths = digest(sorted(project.paths))
        self._answer = cache(self._read_answer)

    def has_seen(self, key: object) -> bool:
        """Whether there is an answer, which may be out of date."""
        return self._memo.find(self._in_memo(key)) is not None

    def _in_memo(self, key: object) -> object:
        return "judgement", self._paths, key

    def get(self, key: object, run_check: Callable[[Project], T]) -> T:
        """The check's answer, from the memo if it still holds.

        The key holds all that the check takes from the result, other than through the project that it is given.
        """
        key = self._in_memo(key)
        known: tuple[list[Question], bytes, T] | None = self._memo.find(key)
        if not known or self._answers(known[0]) != known[1]:
            answer = run_check(recorder := RecordingProject(self._project))
            asked = list(recorder.asked)
            known = asked, self._answers(asked), answer
            self._memo.put(key, known)
        return known[2]

    def _answers(self, questions: list[Question]) -> bytes:
        return digest([self._answer(*question) for question in questions])

    def _read_answer(self, method: str, *arguments: Any) -> bytes:
        project = self._project
        if method in _OF_ONE_FILE:
            return digest(project.version_of(*arguments))
        if method not in _OF_MANY_FILES:  # the name may come from a stored file
            raise ValueError(f"{method!r} is no query.")
        found = sorted(getattr(project, method)(*arguments))
        return digest([(path, project.version_of(path)) for path in found] if method == "files" else found)
