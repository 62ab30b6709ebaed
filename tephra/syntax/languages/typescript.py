"""TypeScript. Moving `Id` after `Shape`:

export type Id = string; | interface Shape {}
interface Shape {}       | export type Id = string;
"""

from tephra.syntax.languages.javascript import JavaScript


class TypeScript(JavaScript):
    name = "TypeScript"
    suffixes: tuple[str, ...] = (".ts", ".mts", ".cts")
    interpreters = ("deno", "bun", "ts-node", "tsx")
    overload = b""
    loader = "tree_sitter_typescript:language_typescript"


class Tsx(TypeScript):
    name = "TSX"
    suffixes = (".tsx",)
    loader = "tree_sitter_typescript:language_tsx"
