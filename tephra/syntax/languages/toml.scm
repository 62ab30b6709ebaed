(table [(bare_key) (quoted_key) (dotted_key)] @name) @table
(table_array_element [(bare_key) (quoted_key) (dotted_key)] @name) @table
(pair . (_) @name) @key

(comment) @comment
(inline_table) @opaque
