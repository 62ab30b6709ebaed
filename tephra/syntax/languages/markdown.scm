(section (atx_heading (atx_h1_marker) (inline) @name) @h1)
(section (atx_heading (atx_h2_marker) (inline) @name) @h2)
(section (atx_heading (atx_h3_marker) (inline) @name) @h3)
(section (atx_heading (atx_h4_marker) (inline) @name) @h4)
(section (atx_heading (atx_h5_marker) (inline) @name) @h5)
(section (atx_heading (atx_h6_marker) (inline) @name) @h6)
(section (setext_heading (paragraph) @name (setext_h1_underline)) @h1)
(section (setext_heading (paragraph) @name (setext_h2_underline)) @h2)

; A heading in a quotation or a list item starts no section of the document.
[(block_quote) (list)] @opaque
