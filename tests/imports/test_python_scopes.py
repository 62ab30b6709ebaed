"""Which names Python code takes from its module. Python's own compiler is the judge."""

import dis
import sysconfig
from pathlib import Path
from types import CodeType

import pytest

from tephra.imports.python.facts import Role
from tephra.imports.python.scopes import analyse


def globals_read_by(code):
    names = {one.argval for one in dis.get_instructions(code) if one.opname == "LOAD_GLOBAL"}
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return names.union(*map(globals_read_by, inner))


def in_function(use):
    scope = use.scope
    while scope and scope.kind != "function":
        scope = scope.parent
    return scope is not None


@pytest.mark.parametrize("name", ["dataclasses", "functools", "contextlib", "traceback", "enum"])
def test_functions_read_the_globals_that_the_compiler_says(name):
    text = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text("utf-8")
    uses = [use for use in analyse(text).global_uses if use.role is not Role.TYPE]
    compiled = globals_read_by(compile(text, name, "exec"))
    assert compiled <= {use.name for use in uses}
    assert {use.name for use in uses if in_function(use)} - {"__class__", "super"} <= compiled


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("def f(a, b=c, *d, e: g = 1, **h): return a, b, d, e, h, i", "c g i"),
        ("[a for a in a2 for b in a if (c := b)]", "a2"),
        ("def f(): return [x for x in x]", "x"),
        ("class A:\n    x = x\n    y = 1\n    z = y\n    def f(self): return z", "x z"),
        ("class A:\n    y = 1\n    z = [y for _ in y]", "y"),
        ("def f():\n    x = 1\n    def g():\n        global x\n        return x", "x"),
        ("def f():\n    with a as (b, c.d): b\n    try: 1\n    except e as g: g", "a c e"),
        ("def f(v):\n    match v:\n        case A(b, k=c) | [b, *c] | {D.e: b, **c}: b, c", "A D"),
        ("f(key=value).attribute; lambda a, b=c: a + b + d", "f value c d"),
        ("f'{a!r:{b}} c {{d}}'", "a b"),
        ("x: 'A[b.C]'; y: Literal['d']; z: Annotated['E', 'f']", "A b Literal Annotated E"),
        ("cast('A', 'b'); TypeVar('T', bound='C'); Optional['D']", "cast A TypeVar C Optional D"),
        ("table['key']", "table"),
        ("type(a).b = c", "type a c"),
        ("größe = 'é'; def_ = naïve", "naïve"),
        # Newer than the oldest Python that the hub runs on.
        ("def f[T: A, *Ts](x: T, *y: *Ts) -> B[T]: return T", "A B"),
        ("class A[T = B](C[T]): x: T", "B C"),
        ("type X[T] = A[T]", "A"),
        ('f"{a["k"]}"; t"{b}"', "a b"),
        ("try: 1\nexcept A, B: 2", "A B"),
        ("def f():\n    lazy import a\n    lazy from b import c\n    return a, c, d", "d"),
        ("def f():\n    pass; lazy import a\n    if a: lazy from . import c\n    return c, d", "d"),
        ("def f():\n    from lazy import a\n    from b.lazy import c\n    return a, c, d", "d"),
        ("def f():\n    from is_lazy import a\n    from \\\n lazy import c\n    a, c, d", "d"),
    ],
)
def test_global_names(code, names):
    module = analyse(code + "\n")
    assert module.error is None
    assert {use.name for use in module.global_uses} == set(names.split())


def test_code_that_is_beyond_the_parser_says_so():
    assert analyse("x" + ".f()" * 2_000).beyond_parser == "depth"
