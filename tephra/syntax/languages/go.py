"""Go. Moving `Stack.Push` after `New`:

// Push adds.             | func New() {}
func (s *Stack) Push() {} | // Push adds.
func New() {}             | func (s *Stack) Push() {}
"""

from tephra.syntax.languages.base import Language


class Go(Language):
    name = "Go"
    suffixes = (".go",)
    loader = "tree_sitter_go:language"
    members_apart = True
    strings = ("raw_string_literal", "raw_string_literal_content")
