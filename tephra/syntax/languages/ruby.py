"""Ruby. Moving `load` after `Box`:

# Reads it.    | class Box; end
def load       | # Reads it.
end            | def load
class Box; end | end
"""

from tephra.syntax.languages.base import HASH_COMMENT, Language


class Ruby(Language):
    name = "Ruby"
    suffixes = (".rb", ".rake", ".gemspec", ".podspec", ".ru")
    file_names = ("Gemfile", "Rakefile", "Podfile", "Vagrantfile", "Brewfile", "Guardfile")
    interpreters = ("ruby", "jruby")
    loader = "tree_sitter_ruby:language"
    lead = rf"{HASH_COMMENT}|=begin.*?\n=end"
    strings = ("string", "string_content", "escape_sequence", "heredoc_body", "heredoc_content")
    heredoc = rb"<<[~-]?['\"]?([A-Z_]\w*)"
    directives = rb"#!|#.*-\*-|#\s*(frozen_string_literal|(en)?coding|typed|warn_indent):"
