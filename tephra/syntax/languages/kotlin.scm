(function_declaration (user_type) @owner . name: (_) @name) @function
(function_declaration name: (_) @name) @function
(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @object
(secondary_constructor "constructor" @name) @constructor
(anonymous_initializer "init" @name) @constructor
(type_alias type: (_) @name) @type
(source_file (property_declaration (variable_declaration . (identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration . (identifier) @name)) @field)
(enum_class_body (property_declaration (variable_declaration . (identifier) @name)) @field)

[(line_comment) (block_comment) (shebang)] @comment
(annotation) @attribute
