"""Points the users of exports that have left a file to their new place."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tephra.imports.javascript.facts import (
    ALL,
    DEFAULT,
    Form,
    Item,
    Link,
    Meaning,
    Reference,
    Role,
    Specifier,
    within,
)
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.new_specifiers import route
from tephra.imports.javascript.specifier_lookup import is_relative, stem
from tephra.imports.refusals import NameConflict

_RESERVED = re.compile(
    "arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum"
    "|eval|exports?|extends|false|finally|for|function|if|implements|import|in|instanceof"
    "|interface|let|module|new|null|package|private|protected|public|require|return|static|super"
    "|switch|this|throw|true|try|typeof|var|void|while|with|yield"
)


class Departed(NamedTuple):
    """An export of the source, as the destination has it."""

    # Its name within the destination, if it has one.
    local: str | None
    exported: str
    is_type: bool


@dataclass
class Importers:
    source: Path
    destination: Path
    # By the name that the source exported.
    departed: Mapping[str, Departed]
    # The exports that the source has to go on offering, as some user cannot be pointed elsewhere.
    kept: set[str] = field(default_factory=set)

    def repoint(self, draft: Draft) -> None:
        """Mends all but `export *`, which depends on what the source keeps."""
        module = draft.module
        for link in self._links(draft, module.links + module.inner_links):
            for item in link.items:
                if item.name in self.departed and not self._is_namespace(draft, link, item):
                    self._name(draft, link, item)
                elif self._is_namespace(draft, link, item):
                    self._namespace(draft, link, item)
        destructured = {link.specifier for link in module.inner_links}
        for specifier in module.specifiers:
            loose = specifier.role in (Role.CALL, Role.MENTION) and specifier not in destructured
            if loose and self._names_source(draft, specifier):
                self._call(draft, specifier)

    def extend_barrel(self, draft: Draft) -> None:
        for link in self._links(draft, draft.module.stars)[:1]:
            for name, new in self.departed.items():
                if name not in {DEFAULT, *self.kept} and name not in draft.module.exported:
                    self.offer(draft, name, link.type_only or new.is_type, link)

    def offer(self, draft: Draft, name: str, type_only: bool, beside: Link | None = None) -> None:
        """Has a file export a departed name from the destination."""
        new = self.departed[name]
        starred = self.destination in draft.program.starred(draft.path)
        if starred and new.exported == name != DEFAULT:
            return
        if draft.path == self.destination and new.local:
            draft.want(Wanted(Form.EXPORT, draft.path, new.local, name, type_only))
        else:
            wanted = Form.REEXPORT, self.destination, new.exported, name, type_only
            draft.want(Wanted(*wanted, beside, beside is not None))

    def keep_effects(self, draft: Draft) -> None:
        """Keeps a bare import of the source in an importer that loses all its names from there.

        The importer still needs the source's side effects.
        """
        types = {name for name, new in self.departed.items() if new.is_type}
        links = [
            link
            for link in self._links(draft, draft.module.links)
            if not link.items or any(not i.type_only and i.name not in types for i in link.items)
        ]
        if links and all(map(draft.is_emptied, links)):
            draft.kept_bare.add(links[0])

    def _links(self, draft: Draft, links: list[Link]) -> list[Link]:
        return [one for one in links if one.specifier and self._names_source(draft, one.specifier)]

    def _names_source(self, draft: Draft, specifier: Specifier) -> bool:
        program = draft.program
        if within(specifier.span, draft.placed):
            return False
        if program.resolve(draft.path, specifier.text) != self.source:
            return False
        own, package = map(program.settings.package, (draft.path.parent, self.source.parent))
        by_name = own is not package and not is_relative(specifier.text)
        # An importer in another package keeps the public specifier, which goes on working.
        return draft.path == self.destination or not (by_name and program.is_public(self.source))

    def _is_namespace(self, draft: Draft, link: Link, item: Item) -> bool:
        # The default export of a CommonJS module is all of its exports.
        whole = item.name == DEFAULT and DEFAULT not in self.departed
        whole = whole and DEFAULT not in draft.program.module(self.source).exported
        return item.alias != ALL and (item.name == ALL or whole)

    def _name(self, draft: Draft, link: Link, item: Item) -> None:
        new = self.departed[item.name]
        draft.drop(item)
        if draft.path != self.destination or not new.local or link in draft.module.inner_links:
            wanted = link.form, self.destination, new.exported, item.alias, item.type_only
            draft.want(Wanted(*wanted, link, beside=True))
        elif link.exports:
            if item.alias != new.exported:
                draft.want(Wanted(Form.EXPORT, draft.path, new.local, item.alias, item.type_only))
        elif item.alias != new.local:
            for use in draft.module.uses.get(item.alias, ()):
                if not within(use.span, draft.placed):
                    _use_own(draft, use, use.span.end, new.local)

    def _namespace(self, draft: Draft, link: Link, item: Item) -> None:
        uses = draft.module.uses.get(item.alias, [])
        if link.exports or any(use.member is None and not use.documentary for use in uses):
            self.kept.update(self.departed)
        hits = [
            (use, self.departed[use.member])
            for use in ([] if link.exports else uses)
            if use.member and use.member in self.departed and not within(use.span, draft.placed)
        ]
        if not hits:
            return
        if emptied := len(hits) == len(uses):
            draft.drop(item)
        if draft.path == self.destination and all(new.local for _, new in hits):
            for use, new in hits:
                _use_own(draft, use, use.member_end, new.local or "")
            return
        alias = self._known_alias(draft, item, [use for use, _ in hits])
        if not alias:
            alias = item.alias if emptied else _fresh_alias(draft, self.destination)
            wanted = link.form, self.destination, item.name, alias, item.type_only
            draft.want(Wanted(*wanted, link, beside=True))
        for use, new in hits:
            draft.replace(use.span._replace(end=use.member_end), f"{alias}.{new.exported}")

    def _known_alias(self, draft: Draft, like: Item, uses: list[Reference]) -> str | None:
        """The name by which the file knows the whole destination already."""
        for alias, (link, item) in draft.module.imported.items():
            usable = item.name == ALL and item.type_only <= like.type_only
            usable &= link.form is Form.IMPORT or link.statement.end <= uses[0].span.start
            usable &= draft.program.target(draft.path, link) == self.destination
            if usable and not any(use.scope.shadows(alias, Meaning.ANY) for use in uses):
                return alias
        return None

    def _call(self, draft: Draft, specifier: Specifier) -> None:
        if specifier.role is Role.MENTION:
            for name in self.departed:
                if re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", draft.module.text):
                    why = f"names {specifier.text}, which no longer defines {name}"
                    draft.leave(specifier.span.start, why)
            return
        asked = self.departed.keys() if specifier.names is None else specifier.names
        gone = asked & self.departed.keys()
        if gone == specifier.names and gone and all(self.departed[n].exported == n for n in gone):
            model = Link(Form.AWAIT_IMPORT, specifier.span, specifier=specifier)
            names = [Wanted(model.form, self.destination, n, n, False, model, True) for n in gone]
            new, doubt = route(draft.program, draft.path, draft.habits, names)
            draft.replace(specifier.span, new)
            if doubt:
                draft.leave(specifier.span.start, doubt)
        else:
            self.kept.update(gone)


def _use_own(draft: Draft, use: Reference, end: int, name: str) -> None:
    """Makes a use in the destination refer to a moved definition directly, not by an import."""
    if use.scope.shadows(name, use.meaning):
        line = draft.module.line(use.span.start)
        raise NameConflict(name, draft.path, "the moved definition", f"a local name at line {line}")
    listed = (link for link in draft.module.links if link.form is Form.EXPORT)
    if use.shorthand:
        name = f"{use.name}: {name}"
    elif any(item.span == use.span for link in listed for item in link.listed):
        name = f"{name} as {use.name}"
    draft.replace(use.span._replace(end=end), name)


def _fresh_alias(draft: Draft, destination: Path) -> str:
    """The file's name in camel case, made unlike every name in the importer."""
    name = Path(stem(destination)).name
    words: list[str] = re.findall(r"[^\W_]+", destination.parent.name if name == "index" else name)
    alias = "".join(words[:1] + [word.capitalize() for word in words[1:]])
    alias = alias if alias.isidentifier() else f"_{alias}"
    while _RESERVED.fullmatch(alias) or alias in draft.module.names or alias in draft.module.uses:
        alias += "_" if alias.endswith(("Module", "_")) else "Module"
    return alias
