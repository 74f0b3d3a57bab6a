"""The settings of `recuse.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import msgspec

from recuse.core.errors import BadInput
from recuse.core.globs import mistake_in
from recuse.core.rewrite import TOKEN, Rewrite

T = TypeVar("T")

FILE = "recuse.toml"
_DEPENDENCIES = ("node_modules", ".venv", "venv")


class _Invalid(ValueError):
    """A value of the right type that cannot be used. Msgspec adds its place to the message."""


Paths = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=7 * 24 * 3600)]


def _require_globs(**settings: tuple[str, ...]) -> None:
    for key, globs in settings.items():
        for glob in globs:
            if cure := mistake_in(glob):
                raise _Invalid(f"The pattern '{glob}' in `{key}` can match no path. {cure.rstrip('.')}")


def _require_text(**settings: str) -> None:
    for key, text in settings.items():
        if not text.strip() or "\0" in text:
            raise _Invalid(f"`{key}` is empty or holds a null character. Fill it in")


def _require_distinct(what: str, names: list[str]) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise _Invalid(f"Two {what} have the `name` {twice[0]!r}. Rename one")


@dataclass(frozen=True)
class Fork:
    """Standing decisions."""

    owns: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()  # never shown to a model
    sensitive: tuple[str, ...] = ()  # never settled by one

    def __post_init__(self) -> None:
        _require_globs(**vars(self))
        for glob in self.follows:
            if glob in (*self.owns, *self.removed) and not glob.startswith("!"):
                other = "owns" if glob in self.owns else "removed"
                raise _Invalid(f"'{glob}' is in both `follows` and `{other}`. Take it out of one")


@dataclass(frozen=True)
class Generated:
    """Files that a command writes."""

    paths: Paths
    run: str

    def __post_init__(self) -> None:
        _require_globs(paths=self.paths)
        _require_text(run=self.run)


@dataclass(frozen=True)
class StandingRewrite:
    """A convention of the fork, which upstream's new lines are given."""

    old: str
    new: str
    paths: tuple[str, ...] = ()  # by default, the files of programs

    def __post_init__(self) -> None:
        _require_text(old=self.old, new=self.new)
        _require_globs(paths=self.paths)
        if mistake := self.rewrite.mistake:
            raise _Invalid(mistake)

    @property
    def rewrite(self) -> Rewrite:
        return Rewrite(self.old.strip().encode(), self.new.strip().encode())


@dataclass(frozen=True)
class Protect:
    """Our files that must survive unchanged or, with a pattern, its matches in them."""

    paths: Paths
    pattern: str | None = None
    why: str = ""

    def __post_init__(self) -> None:
        _require_globs(paths=self.paths)
        try:
            if self.pattern is not None and self.regex.fullmatch(b""):
                raise _Invalid("`pattern` matches empty text. Make it match the code that must survive")
        except (re.error, OverflowError, RecursionError) as error:
            raise _Invalid(
                f"`pattern` is no regular expression: {error}. Put \\ before a literal ( [ * + or ?"
            ) from error

    @property
    def regex(self) -> re.Pattern[bytes]:
        return re.compile((self.pattern or "").encode(), re.MULTILINE)


@dataclass(frozen=True)
class Gate:
    """A command that must not fail in a new way."""

    name: str
    run: str
    reports: tuple[str, ...] = ()  # the JUnit or SARIF files that it writes
    timeout: Seconds = 600
    finished: str = ""  # text that it prints only when it has run every check

    def __post_init__(self) -> None:
        _require_text(name=self.name, run=self.run)
        _require_globs(reports=self.reports)


@dataclass(frozen=True)
class Scratch:
    """What a scratch checkout gets besides the tree."""

    copy: tuple[str, ...] = _DEPENDENCIES  # of what git ignores in the work tree

    def __post_init__(self) -> None:
        if self.copy is not _DEPENDENCIES:  # with no settings, the glob library is never imported
            _require_globs(copy=self.copy)


@dataclass(frozen=True)
class OwnDimension:
    """A reviewer of the project's own."""

    name: str
    checklist: str
    paths: Paths = ("*",)

    def __post_init__(self) -> None:
        _require_text(name=self.name, checklist=self.checklist)
        _require_globs(paths=self.paths)
        if self.name.lower() in ("tools", "correctness", "security"):
            raise _Invalid(f"The `name` {self.name!r} is that of a dimension of Recuse's own. Choose another")


@dataclass(frozen=True)
class ReviewConfig:
    guidelines: tuple[str, ...] = ()  # files of the repository that reviewers are shown
    skip: tuple[str, ...] = ()
    dimension: tuple[OwnDimension, ...] = ()

    def __post_init__(self) -> None:
        _require_globs(guidelines=self.guidelines, skip=self.skip)
        _require_distinct("dimensions", [each.name.lower() for each in self.dimension])


@dataclass(frozen=True)
class WorkConfig:
    format: str = ""  # a command that formats files in place


@dataclass(frozen=True)
class Config:
    fork: Fork = Fork()
    generated: tuple[Generated, ...] = ()
    rewrite: tuple[StandingRewrite, ...] = ()
    protect: tuple[Protect, ...] = ()
    gate: tuple[Gate, ...] = ()
    scratch: Scratch = Scratch()
    review: ReviewConfig = ReviewConfig()
    work: WorkConfig = WorkConfig()

    def __post_init__(self) -> None:
        _require_distinct("gates", [gate.name for gate in self.gate])
        seen: dict[object, StandingRewrite] = {}
        for each in self.rewrite:
            if seen.setdefault((*TOKEN.findall(each.rewrite.old), each.paths), each) is not each:
                raise _Invalid(f"Two rewrites of the same paths have the `old` {each.old!r}. Keep one")


def parse(content: bytes, origin: str) -> Config:
    return parse_as(Config, content, origin)


def parse_as(kind: type[T], content: bytes, origin: str) -> T:
    """A TOML file as a dataclass. `origin` names the file in messages."""
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BadInput(f"{origin} is not UTF-8 text.", "Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = content.decode("utf-8-sig").split("\n")[int(number[1]) - 1 if number else -1]
        raise BadInput(
            f"{origin} is not valid TOML: {error}: {line.rstrip()[:120]!r}",
            "Fix that line. Text goes in straight quotes: 'single' ones if it holds a backslash.",
        ) from error
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{origin} holds a number too long, or lists nested too deeply, to be read."
        ) from error
    for key, known in _unknown_keys(table, kind):
        close = get_close_matches(key.rpartition(".")[2].lower(), known, 1)
        cure = f"Did you mean `{close[0]}`?" if close else f"The keys there are: {', '.join(known)}."
        raise BadInput(f"{origin}: `{key}` is no setting.", cure)
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).removesuffix("`").partition(" - at `$.")
        fault = fault.replace("Object missing required field", "Missing key").replace("`object`", "`table`")
        place = f"{origin}: `{key}`" if key else origin
        raise BadInput(f"{place}: {fault}.", _cure(fault, key)) from error


def _cure(fault: str, key: str) -> str:
    if fault.startswith("Expected `array`,"):
        return (
            'Write a list: ["a", "b"].'
            if "." in key and key != "review.dimension"
            else f"Head each one with [[{key}]]."
        )
    cures = {
        "Expected `array` of length": "Name at least one path.",
        "Expected `table`": "Head it with [fork], [review], [work] or [scratch]. The others need [[two brackets]].",
        "Expected `str": "Write one text in quotes.",
        "Expected `float`": "Write a number of seconds, such as 600.",
        "Missing key": "Add it.",
    }
    return next((cure for start, cure in cures.items() if fault.startswith(start)), "")


def _unknown_keys(value: Any, kind: Any, place: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each key that is no setting, with those that its table may have. Msgspec lets them pass."""
    if isinstance(value, list) and get_args(kind):
        for number, item in enumerate(value):
            yield from _unknown_keys(item, get_args(kind)[0], f"{place}[{number}]")
    elif isinstance(value, dict) and is_dataclass(kind):
        known = get_type_hints(kind)
        for key, item in value.items():
            if key in known:
                yield from _unknown_keys(item, known[key], f"{place}.{key}")
            else:
                yield f"{place}.{key}"[1:], list(known)
