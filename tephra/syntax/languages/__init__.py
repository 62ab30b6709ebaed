"""The languages that have symbols. No grammar's node names appear outside this package.

To add one: depend on its grammar's wheel, copy `go.py` and `go.scm`, and list its class below.
`base.py` says what the two files can hold. The example at the top of a module runs as a test.
"""

from tephra.syntax.languages import c, cpp, go, java, javascript, markdown, python, rust, typescript
from tephra.syntax.languages.base import Language as Language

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
    markdown.Markdown(),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(file: str) -> Language | None:
    return _BY_SUFFIX.get(file[file.rfind(".") :].lower())
