"""Finding text: by lines and anchors, or by its content, with near misses when that fails."""
