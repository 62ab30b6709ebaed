"""The languages that have symbols. No other part of `syntax` knows a grammar's node names.

docs/symbols.md says how to add a language. `base.py` says what a language's module and query can
hold.
"""

import re

from tephra.syntax.languages import (
    c,
    cpp,
    csharp,
    css,
    go,
    java,
    javascript,
    json,
    kotlin,
    lua,
    markdown,
    php,
    python,
    ruby,
    rust,
    shell,
    swift,
    toml,
    typescript,
    yaml,
)
from tephra.syntax.languages.base import Language as Language
from tephra.text.text import Text

LANGUAGES = (
    python.Python(),
    javascript.JavaScript(),
    typescript.TypeScript(),
    typescript.Tsx(),
    rust.Rust(),
    go.Go(),
    java.Java(),
    c.C(),
    cpp.Cpp(),
    csharp.CSharp(),
    ruby.Ruby(),
    php.Php(),
    kotlin.Kotlin(),
    swift.Swift(),
    lua.Lua(),
    shell.Shell(),
    css.Css(),
    json.Json(),
    yaml.Yaml(),
    toml.Toml(),
    markdown.Markdown(),
)
_BY_SUFFIX = {suffix: one for one in LANGUAGES for suffix in one.suffixes}
# A subclass such as TSX inherits its base's file names and interpreters. The base is earlier in
# `LANGUAGES`, so reading that in reverse maps them to the base.
_BY_NAME = {name: one for one in reversed(LANGUAGES) for name in one.file_names}
_BY_INTERPRETER = {name: one for one in reversed(LANGUAGES) for name in one.interpreters}
# Captures `python` in `#!/usr/bin/python3.11` and in `#!/usr/bin/env -S A=1 python3 -u`.
_SHEBANG = re.compile(
    r"#! *(?:\S*/)?(?:env +(?:(?:-\S*|\w+=\S*) +)*(?:\S*/)?)?([a-z-]+)[\d.]*(?!\S)"
)


def language_of(file: str, text: Text | None = None) -> Language | None:
    """By the file's name, or else by its suffix, or else by the shebang of its text."""
    name = file.rpartition("/")[2]
    language = _BY_NAME.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :].lower())
    if text is None:
        return language
    if language is None and (shebang := _SHEBANG.match(text[:200])):
        language = _BY_INTERPRETER.get(shebang[1])
    return language and language.dialect(text)
