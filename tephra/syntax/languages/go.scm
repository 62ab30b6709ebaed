(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [(type_identifier) @owner (generic_type) @owner (pointer_type (_) @owner)]))
  name: (_) @name) @method
(method_declaration name: (_) @name) @method
(type_declaration . (_ name: (_) @name) .) @type
(type_declaration (_ name: (_) @name) @type)
(source_file (const_declaration . (const_spec (identifier) @name) .) @constant)
(source_file (const_declaration (const_spec (identifier) @name) @constant))
(source_file (var_declaration (var_spec name: (identifier) @name)) @variable)
(source_file (var_declaration (var_spec_list (var_spec name: (identifier) @name) @variable)))

(comment) @comment
