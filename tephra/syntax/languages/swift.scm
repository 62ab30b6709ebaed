(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration name: (_) @name) @class
(protocol_declaration name: (_) @name) @protocol
(function_declaration "func" @name) @function
(protocol_function_declaration "func" @name) @signature
(init_declaration "init" @name) @constructor
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method
(typealias_declaration "typealias" . (type_identifier) @name) @type
(source_file (property_declaration (pattern (simple_identifier) @name)) @variable)
(class_body (property_declaration (pattern (simple_identifier) @name)) @field)
(enum_class_body (property_declaration (pattern (simple_identifier) @name)) @field)
(protocol_property_declaration (pattern (simple_identifier) @name)) @field

[(comment) (multiline_comment) (shebang_line)] @comment
(modifiers (attribute) @attribute)
