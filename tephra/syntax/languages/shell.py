"""Shell, as Bash reads it. Moving `build` after `clean`:

# Builds it.             | function clean { rm a; }
build() { make; }        | # Builds it.
function clean { rm a; } | build() { make; }
"""

from tephra.syntax.languages.base import HASH_COMMENT, Language


class Shell(Language):
    name = "shell"
    suffixes = (".sh", ".bash", ".ksh", ".zsh")
    file_names = (
        ".bashrc",
        ".bash_profile",
        ".bash_aliases",
        ".profile",
        ".zshrc",
        ".envrc",
        "PKGBUILD",
    )
    interpreters = ("sh", "bash", "dash", "ash", "ksh", "zsh")
    loader = "tree_sitter_bash:language"
    lead = HASH_COMMENT
    # As in `f() { ...; } && complete -F f x`.
    wrappers = ("list", "redirected_statement")
    strings = (
        "string",
        "string_content",
        "raw_string",
        "ansi_c_string",
        "heredoc_redirect",
        "heredoc_body",
        "heredoc_content",
    )
    heredoc = rb"(?<!<)<<-?[ \t]*['\"\\]?([A-Za-z_][\w-]*)"
    directives = rb"#!|#.*-\*-|#\s*shellcheck\s+shell="
    # The patterns of a `case` end in a lone parenthesis.
    brackets = b"{}"

    def names(self, written: str) -> list[str]:
        return [written]
