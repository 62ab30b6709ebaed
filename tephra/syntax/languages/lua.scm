(function_declaration name: (_) @name) @function
(variable_declaration
  (assignment_statement (variable_list . (_) @name .) (expression_list . (function_definition) .))
) @function
(chunk
  (assignment_statement
    (variable_list . [(identifier) (dot_index_expression)] @name .)
    (expression_list . (function_definition) .)) @function)
(chunk (variable_declaration (assignment_statement (variable_list . (identifier) @name .))) @variable)
(chunk
  (assignment_statement (variable_list . [(identifier) (dot_index_expression)] @name .)) @variable)
(field name: (identifier) @name value: (function_definition)) @field

[(comment) (hash_bang_line)] @comment
