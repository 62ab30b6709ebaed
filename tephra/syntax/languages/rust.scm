(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @signature
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
(type_item name: (_) @name) @type
(trait_item name: (_) @name) @trait
(impl_item trait: (_)? @implements type: (_) @name) @impl
(mod_item name: (_) @name body: (_)) @module
(mod_item name: (_) @name) @declaration
(macro_definition name: (_) @name) @macro
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @variable

[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
