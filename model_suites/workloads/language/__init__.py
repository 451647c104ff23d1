"""The language model that the `llm` suite trains and decodes with."""
