"""The English and the JSON of every reply. The engine only returns values and raises refusals."""
