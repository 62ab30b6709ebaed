"""C++. Moving `Stack::push` after `Pair`:

template <class T>       | class Pair {};
void Stack<T>::push() {} | template <class T>
class Pair {};           | void Stack<T>::push() {}
"""

from tephra.syntax.languages.c import C


class Cpp(C):
    name = "C++"
    # A header may be in either language, and this grammar reads both.
    suffixes = (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx")
    overload = b""
    loader = "tree_sitter_cpp:language"
    wrappers = (*C.wrappers, "template_declaration", "linkage_specification", "friend_declaration")
