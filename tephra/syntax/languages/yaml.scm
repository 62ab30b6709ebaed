; The first key of a list item shares its line with the dash, so it cannot go alone.
(block_sequence_item (block_node (block_mapping . (block_mapping_pair key: (_) @name) @opaque)))
(block_mapping_pair key: (_) @name) @key
(block_sequence_item (block_node (block_mapping))) @item

(comment) @comment
