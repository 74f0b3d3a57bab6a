"""Other repositories."""

from recuse.git.repository import Repository

_NO_TRACE = (
    *("--no-write-fetch-head", "--refmap=", "--no-tags", "--no-prune"),
    *("--no-recurse-submodules", "--no-auto-maintenance"),
)


def urls(repo: Repository) -> dict[str, str]:
    """Each remote's URL as the user wrote it, `origin` first."""
    records = repo.text("config", "-z", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).split("\0")[:-1]
    pairs = (record.partition("\n")[::2] for record in records)
    named = ((key.removeprefix("remote.").removesuffix(".url"), url) for key, url in pairs)
    return dict(sorted(named, key=lambda pair: pair[0] != "origin"))


def fetch(repo: Repository, source: str, *commits: str) -> None:
    """Get those of the commits that are absent. No ref moves."""
    if absent := [commit for commit in commits if not repo.find(commit)]:
        repo.run("fetch", "--quiet", *_NO_TRACE, "--", source, *absent)
