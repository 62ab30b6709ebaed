; TypeScript inherits these patterns, so they name only nodes that both grammars have.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(class_body (method_definition name: (_) @name) @method)
(class_body (_ property: (_) @name value: (arrow_function)) @method)
(class_body (_ property: (_) @name) @field)
(lexical_declaration
  (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])
) @function
(export_statement "default" @name value: [(arrow_function) (function_expression)]) @function
(export_statement "default" @name value: (class)) @class
(export_statement (_ (variable_declarator name: (identifier) @name)) @variable)
(program (lexical_declaration (variable_declarator name: (identifier) @name)) @variable)
(program (variable_declaration (variable_declarator name: (identifier) @name)) @variable)
(program
  (expression_statement
    (assignment_expression
      left: (member_expression) @name
      right: [(arrow_function) (function_expression) (generator_function)])) @function)
(program
  (expression_statement
    (assignment_expression left: (member_expression) @name right: (class))) @class)
(program
  (expression_statement (assignment_expression left: (member_expression) @name)) @variable
  (#match? @name "^(module[.])?exports([.]|$)"))

[(comment) (hash_bang_line)] @comment
(decorator) @attribute
[(lexical_declaration ",") (variable_declaration ",")] @several
