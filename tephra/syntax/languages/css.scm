(rule_set (selectors) @name) @rule
; No node holds just the prelude of an at-rule, so `names` cuts it from the whole.
[(media_statement) (supports_statement) (keyframes_statement) (scope_statement)] @rule @name
(at_rule (block)) @rule @name

(comment) @comment
