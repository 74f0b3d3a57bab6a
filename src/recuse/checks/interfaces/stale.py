"""One change altered an interface, and code that was there before still uses the old one.

It is judged as a merge would be in which one side made the change, and the other wrote all the rest.
"""

from collections.abc import Iterator

from recuse.checks.interfaces import JUDGES, Faults, finding
from recuse.checks.interfaces.changes import Change, changes
from recuse.checks.interfaces.contracts import demands, implementers, unimplemented
from recuse.checks.interfaces.project import Project, Sources
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.suspects import suspects
from recuse.checks.interfaces.views import View, Views
from recuse.checks.scene import File, Scene
from recuse.core.findings import Finding
from recuse.core.sides import Side, Versions


def check(scene: Scene) -> Iterator[Finding]:
    """Both sides of the scene are the commit before the change."""
    sources = Sources(scene.sides.repo.blobs, scene.result.differing(scene.sides.base))
    result = Project(sources, scene.result, scene.open)
    resolver, thorough = Resolver(result), Resolver(result, thorough=True)
    earlier = Resolver(Project(sources, scene.sides.base, scene.open))
    changed = changes(scene, result, Side.OURS)
    origins = {file.path: file.paths.base for file in scene.files}

    def views(path: str) -> Views:
        before = View(earlier, origins.get(path, path))
        return Views(View(resolver, path), View(thorough, path), before, before)

    users = {user.path: user for user in _users(result, changed) if origins.get(user.path, user.path)}
    found = Faults()
    for suspect in suspects(list(users.values()), changed):
        for judge in JUDGES:
            found.collect(suspect.path, Side.OURS, judge(views(suspect.path), suspect))
    classes = implementers(result, list(users.values()), changed)
    for change in changed:
        if change.broken and change.path in users and not change.dialect.structural:
            classes.setdefault(users[change.path], [])  # it may have lost an implementation
    for user, interfaces in classes.items():
        found.collect(user.path, Side.OURS, unimplemented(views(user.path), user, interfaces))
    for (path, _, _), faults in sorted(found.items()):
        yield finding(result, path, [fault for _, fault in faults], user="the", changer="this")


def _users(result: Project, changed: list[Change]) -> Iterator[Change]:
    """The changed files and all that may depend on them, each as if every line of it were new."""
    for family in sorted({change.dialect.family for change in changed}):
        own = {it.path: it for it in changed if it.dialect.family == family}
        names = {name for it in own.values() for name, _ in it.broken}
        names |= {it.module_name for it in own.values() if it.moved and it.module_name}
        asks_more = any(map(demands, own.values()))
        texts = (
            result.files(family, None) if names or asks_more else {it.path: it.text for it in own.values()}
        )
        for path, text in texts.items():
            is_near = text and (asks_more or path in own or any(name in text for name in names))
            if is_near and (dialect := result.sources.dialect(path)):
                nothing = Versions(None, None, None)
                yield Change(result, File(nothing, nothing, path, result.tree[path]), Side.OURS, dialect)
