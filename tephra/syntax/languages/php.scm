(namespace_definition name: (_) @name body: (_)) @namespace
(function_definition name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(method_declaration name: (_) @name) @method
(const_declaration (const_element . (name) @name)) @constant
(enum_case name: (_) @name) @constant
(property_declaration (property_element name: (_) @name)) @field

(comment) @comment
(attribute_group) @attribute
