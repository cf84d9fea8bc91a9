"""Sentences to one bundle: templates, word graph (G), phone graph (LG), unit graph (HCLG), bytes."""
