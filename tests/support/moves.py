"""Moves and pastes with imports on a folder of UTF-8 files, in this process and with no hub."""

from pathlib import Path

from tephra.imports.endings import Plain
from tephra.imports.mender import Arrival, Mender, Taken
from tephra.imports.project import Project
from tephra.imports.search import Search
from tephra.syntax.fitting import fitted
from tephra.text.clip import Clip
from tephra.text.placement.landing import placed_spans
from tephra.text.placement.spacing import spaced
from tephra.text.placement.splice import Splice, Splicer
from tephra.text.text import Text
from tephra.tools.addresses import PointArguments, RangeArguments


def move(root, call):
    """`call` is the tool's arguments. Returns `left` as (file, line, why), or raises a Refusal."""
    root = Path(root).resolve()
    if "ranges" not in call:
        old, new = root / call["file"], root / call["to"]["file"]
        inner = [path for path in old.rglob("*") if path.is_file()] if old.is_dir() else [old]
        files = {path: new / path.relative_to(old) for path in inner}
        mended = _mender(root, {}).rename(old, new, files)
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        return _write(root, {}, mended)
    changes, arrivals = _plan(root, call, cut=True)
    return _write(root, changes, _mender(root, changes).move(arrivals))


def paste(root, call):
    """Copies the ranges of a `move` call, and pastes them at its `to`."""
    root = Path(root).resolve()
    changes, arrivals = _plan(root, call, cut=False)
    return _write(root, changes, _mender(root, changes).paste(arrivals))


def unresolved(root, call):
    """The names that this move would leave unresolved without imports. Changes nothing."""
    root = Path(root).resolve()
    changes, arrivals = _plan(root, call, cut=True)
    return _mender(root, changes).unresolved(arrivals)


def _text(path):
    return Text.of(path.read_bytes().decode("utf-8-sig", "replace") if path.exists() else "")


def _mender(root, changes):
    return Mender(Project(Search([root], lambda path: Plain(_text(path)).text)), _text, changes)


def _plan(root, call, cut):
    point = PointArguments(**call["to"])
    to = root / point.file
    taken, clips, splices = [], [], {to: []}
    for given in map(dict, call["ranges"]):
        source = root / given.pop("file", call.get("file"))
        text = _text(source)
        place = RangeArguments(**given).address(str(source)).resolve(text)
        taken.append(Taken(source, text, place.span))
        clips.append(Clip.taken(text, place))
        if cut:
            splices.setdefault(source, []).append(Splice(place))
    place = point.address(str(to)).resolve(_text(to))
    insertion = fitted(str(to), _text(to), place, clips, point.indent)
    splices[to].append(insertion)
    changes = {}
    for path, ones in splices.items():
        text = _text(path)
        ending = next(iter(text.endings)) if len(text.endings) == 1 else None
        changes[path] = Splicer(path.name, text, ending).change(spaced(text, ones))
    spans = placed_spans(changes[to], [clip.text for clip in insertion.clips])
    return changes, [Arrival(one, to, span) for one, span in zip(taken, spans, strict=True) if span]


def _write(root, changes, mended):
    texts = {path: _text(path).apply(change) for path, change in changes.items()}
    for path, change in mended.changes.items():
        texts[path] = texts.get(path, _text(path)).apply(change)
    for path, text in (texts | mended.created).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        marked = path.exists() and path.read_bytes().startswith(b"\xef\xbb\xbf")
        path.write_bytes(str(text).encode("utf-8-sig" if marked else "utf-8"))
    return [(path.relative_to(root).as_posix(), line, why) for path, line, why in mended.left]
