(class name: (_) @name) @class
(module name: (_) @name) @module
; As in `private def load`.
(call arguments: (argument_list . (method name: (_) @name) .)) @method
(call arguments: (argument_list . (singleton_method name: (_) @name) .)) @method
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(program (assignment left: (constant) @name) @constant)
(body_statement (assignment left: (constant) @name) @constant)

(comment) @comment
(heredoc_body) @heredoc
