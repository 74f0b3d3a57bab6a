"""What the user's git configuration asks of `git merge`. Recuse does the same, or refuses."""

import re
import shlex
from dataclasses import dataclass, field

from recuse.core.errors import BadInput
from recuse.core.shell import command
from recuse.git.repository import Repository

_THREE_WAY = {"ort", "recursive", "resolve"}
_FOR_THE_COMMIT = re.compile(r"-S.*|--gpg-sign(=.*)?|--no-gpg-sign|--(no-)?signoff")
_FOR_THE_MESSAGE = re.compile(r"--log(=\d+)?|--no-log|--into-name=.*")
# Without these, Recuse at worst stops or asks where git would go on.
_SAFE_TO_SKIP = re.compile(
    r"-[nqve]|--no-squash|--cleanup=.*|--strategy-option=(?!subtree).*|--(no-)?(commit|edit|stat|(compact-)?summary"
    r"|quiet|verbose|progress|verify|autostash|rerere-autoupdate|overwrite-ignore|allow-unrelated-histories)"
)
_WITH_A_VALUE = {"-s": "--strategy", "-X": "--strategy-option"} | {
    name: name for name in ("--strategy", "--strategy-option", "--cleanup", "--into-name")
}


@dataclass
class MergeOptions:
    verifies_signatures: bool = False
    for_commit: list[str] = field(default_factory=list)
    for_message: list[str] = field(default_factory=list)


def merge_options(repo: Repository, branch: str) -> MergeOptions:
    """The options for a merge into this ref. As in git, its `mergeOptions` overrule the other settings."""
    key = f"branch.{branch.removeprefix('refs/heads/') or 'HEAD'}.mergeOptions"
    options = MergeOptions(repo.flag("merge.verifySignatures"))
    ff_only = "merge.ff" if repo.setting("merge.ff") == "only" else ""
    strategies = []
    for word in _words(repo, key):
        if word in ("--ff", "--no-ff", "--ff-only"):
            ff_only = key if word == "--ff-only" else ""
        elif word in ("--verify-signatures", "--no-verify-signatures"):
            options.verifies_signatures = word == "--verify-signatures"
        elif word.startswith("--strategy="):
            strategies.append(word.partition("=")[2])
        elif _FOR_THE_COMMIT.fullmatch(word):
            options.for_commit.append(word)
        elif _FOR_THE_MESSAGE.fullmatch(word):
            options.for_message.append(word)
        elif not _SAFE_TO_SKIP.fullmatch(word):
            raise _cannot_follow(key, word)
    if others := sorted(set(strategies or repo.setting("pull.twohead").split()) - _THREE_WAY):
        raise _cannot_follow(key if strategies else "pull.twohead", f"the strategy {others[0]}")
    if ff_only:
        raise BadInput(
            f"{ff_only} allows only a fast-forward, and Recuse makes a merge commit.",
            f"To allow that on this branch, run `{command('git config', key)} --no-ff`.",
        )
    return options


def require_signature(repo: Repository, name: str, commit: str) -> None:
    """Refuse a commit with no good signature. As in git, trust must be marginal, or `gpg.minTrustLevel`."""
    trust = repo.setting("gpg.minTrustLevel") or "marginal"
    done = repo.call("-c", f"gpg.minTrustLevel={trust}", "verify-commit", commit)
    if done.returncode:
        raise BadInput(
            f"Git is set to verify signatures, and {name} ({commit[:7]}) has no good one from a trusted key.",
            done.stderr.decode(errors="replace"),
        )


def merge_head(repo: Repository, name: str, commit: str) -> str:
    """The annotated tag that the name stands for, so that git records its message and signature; else the commit."""
    tag = repo.text("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{tag}}", ok=(0, 1, 128))
    return tag if tag.isalnum() and repo.find(tag) == commit else commit


def _words(repo: Repository, key: str) -> list[str]:
    """The options, each with its value in one word: `-s ours` gives `--strategy=ours`."""
    try:
        words = iter(shlex.split(repo.setting(key)))
    except ValueError as error:
        raise BadInput(f"{key} cannot be read: {error}.", "Correct it with `git config`.") from error
    joined = []
    for word in words:
        if word in _WITH_A_VALUE:
            word = f"{_WITH_A_VALUE[word]}={next(words, '')}"
        elif word[:2] in _WITH_A_VALUE:
            word = f"{_WITH_A_VALUE[word[:2]]}={word[2:]}"
        joined.append(word)
    return joined


def _cannot_follow(key: str, what: str) -> BadInput:
    return BadInput(
        f"{key} asks for {what}, which Recuse cannot follow.",
        "Change that setting, or merge with git and check the result with `recuse audit`.",
    )
