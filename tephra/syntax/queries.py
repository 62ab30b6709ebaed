"""What counts as a definition in each language, as tree-sitter queries.

A pattern captures the definition as its kind (`@function`, `@class`, or `@h1` to `@h6` for a
heading) and its name as `@name`. `@owner` is the type that a free-standing method belongs to, and
`@implements` the trait of an `@impl`. Where two patterns find one name, the earlier one counts.
"""

PYTHON = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(module (expression_statement (assignment left: (identifier) @name)) @variable)
(module
  (expression_statement (assignment right: (assignment left: (identifier) @name))) @variable)
"""

_ECMASCRIPT = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(class_body (method_definition name: (_) @name) @method)
(lexical_declaration
  (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])
) @function
(export_statement "default" @name value: [(arrow_function) (function_expression)]) @function
(export_statement "default" @name value: (class)) @class
(export_statement (_ (variable_declarator name: (identifier) @name)) @variable)
(program (lexical_declaration (variable_declarator name: (identifier) @name)) @variable)
(program (variable_declaration (variable_declarator name: (identifier) @name)) @variable)
"""

JAVASCRIPT = f"""{_ECMASCRIPT}
(field_definition property: (_) @name value: (arrow_function)) @method
(field_definition property: (_) @name) @field
"""

TYPESCRIPT = f"""{_ECMASCRIPT}
(public_field_definition name: (_) @name value: (arrow_function)) @method
(public_field_definition name: (_) @name) @field
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(internal_module name: (_) @name) @namespace
(module name: (_) @name) @namespace
(function_signature name: (_) @name) @signature
(class_body (method_signature name: (_) @name) @signature)
(interface_body (method_signature name: (_) @name) @signature)
(abstract_method_signature name: (_) @name) @signature
"""

RUST = """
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
"""

GO = """
(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(type_declaration . (_ name: (_) @name) .) @type
(type_declaration (_ name: (_) @name) @type)
(source_file (const_declaration . (const_spec (identifier) @name) .) @constant)
(source_file (const_declaration (const_spec (identifier) @name) @constant))
(source_file (var_declaration (var_spec name: (identifier) @name)) @variable)
(source_file (var_declaration (var_spec_list (var_spec name: (identifier) @name) @variable)))
"""

JAVA = """
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(record_declaration name: (_) @name) @record
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @constructor
(compact_constructor_declaration name: (_) @name) @constructor
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
"""

_PROTOTYPE = "[(function_declarator) (pointer_declarator declarator: (function_declarator))]"

C = f"""
(function_definition declarator: (_) @name) @function
(type_definition declarator: (_) @name) @type
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @union
(enum_specifier name: (_) @name body: (_)) @enum
(preproc_function_def name: (_) @name) @macro
(preproc_def name: (_) @name value: (_)) @constant
(declaration declarator: {_PROTOTYPE} @name) @declaration
(declaration declarator: (_) @name) @variable
"""

CPP = f"""{C}
(class_specifier name: (_) @name body: (_)) @class
(namespace_definition name: (_) @name) @namespace
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @concept
(field_declaration declarator: {_PROTOTYPE} @name) @declaration
(field_declaration declarator: (reference_declarator (function_declarator)) @name) @declaration
"""

MARKDOWN = """
(section (atx_heading (atx_h1_marker) (inline) @name) @h1)
(section (atx_heading (atx_h2_marker) (inline) @name) @h2)
(section (atx_heading (atx_h3_marker) (inline) @name) @h3)
(section (atx_heading (atx_h4_marker) (inline) @name) @h4)
(section (atx_heading (atx_h5_marker) (inline) @name) @h5)
(section (atx_heading (atx_h6_marker) (inline) @name) @h6)
(section (setext_heading (paragraph) @name (setext_h1_underline)) @h1)
(section (setext_heading (paragraph) @name (setext_h2_underline)) @h2)
"""
