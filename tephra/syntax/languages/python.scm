(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(module (expression_statement (assignment left: (identifier) @name)) @variable)
(module
  (expression_statement (assignment right: (assignment left: (identifier) @name))) @variable)

(comment) @comment
(decorator) @attribute
(module (expression_statement . (string) .) @tail)
