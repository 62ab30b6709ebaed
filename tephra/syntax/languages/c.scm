; After a branch of an `#if` that ends in `else`, a statement can look like a function.
((function_definition declarator: (_) @name) @function
  (#not-match? @name "^(if|for|while|switch) *[(]"))
(type_definition declarator: (_) @name) @type
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @union
(enum_specifier name: (_) @name body: (_)) @enum
(preproc_function_def name: (_) @name) @macro
(preproc_def name: (_) @name value: (_)) @constant
(declaration
  declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))] @name
) @declaration
(declaration declarator: (_) @name) @variable

(comment) @comment
