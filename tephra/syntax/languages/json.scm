(pair key: (_) @name) @key
(array (object) @item)

(comment) @comment
