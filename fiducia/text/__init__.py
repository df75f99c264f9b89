"""Text stages: telling the language, glossing or translating Hindi-English, and cleaning."""
